"""Where the servers' certificates come from: the operator's folder, or the lab's CA."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...module_utils.faults import Fault
from ...module_utils.minio.installation import AUTHORITY, certified_names
from ...module_utils.run import Run
from .. import certificates
from ..certificates import Pair
from ..kept_secrets import KeptSecrets, locked, read_file
from ..planner.minio import OWN_DOMAIN
from ..problems import some

_CERTIFICATE, _KEY = "minio-ca.crt", "minio-ca.key"
_MARK = "# The Mountwright lab CA for MinIO\n"


@dataclass
class Identities:
    cluster: dict[str, Any]
    kept: KeptSecrets

    @property
    def uses_lab_authority(self) -> bool:
        return bool(self.cluster["tls"] and not self.cluster["certificates"])

    def authority(self) -> str:
        """What servers and clients must trust. Empty if the system's own CAs do, or if the lab's is yet to be made."""
        if self.uses_lab_authority:
            stored = self.kept.read(_CERTIFICATE).encode()
            return _MARK + certificates.read_certificates(stored, self.kept.folder / _CERTIFICATE) if stored else ""
        path = Path(self.cluster["certificates"] or "") / "ca.crt"
        if self.cluster["tls"] and path.exists():
            return certificates.read_certificates(read_file(path, self.kept.vault), path)
        return ""

    def lacks_authority(self) -> bool:
        return self.uses_lab_authority and not self.authority()

    def require_no_older(self, held: Iterable[tuple[str, str]]) -> None:
        """`held` has each server with the CA that it trusts."""
        holders = [host for host, text in held if text.startswith(_MARK)]
        if holders and self.lacks_authority():
            raise Fault(
                f"{self.kept.folder / _CERTIFICATE} is missing, and {some(holders)} trust that CA, so no new one is "
                f"made. Restore the folder from a backup. If it is lost, remove {AUTHORITY} from every MinIO server, "
                "and run site.yml on the whole lab."
            )

    def make_authority(self, run: Run) -> None:
        if run.check_mode:
            run.do(f"make the lab's CA in {self.kept.folder}", self._make_authority)
            return
        with locked(self.kept.folder):
            if self.lacks_authority():
                run.do(f"make the lab's CA in {self.kept.folder}", self._make_authority)

    def _make_authority(self) -> None:
        if self.kept.read(_KEY):
            raise Fault(f"{self.kept.folder} has {_KEY} without {_CERTIFICATE}. Restore that, or move the key away.")
        pair = certificates.new_authority("Mountwright lab CA", OWN_DOMAIN.lstrip("."))
        self.kept.write_secret(_KEY, pair.key)
        self.kept.write_public(_CERTIFICATE, pair.certificate)

    def of(self, host: str) -> Pair | None:
        """None where no certificate can be issued, as in a clone that lacks the CA's key."""
        if self.cluster["certificates"]:
            return self._given(host)
        if not self.uses_lab_authority or self.lacks_authority() or not (key := self.kept.read(_KEY)):
            return None
        names = certified_names(self.cluster, host)
        return certificates.new_server(f"MinIO on {host}", names, Pair(self.authority(), key))

    def _given(self, host: str) -> Pair:
        folder = Path(self.cluster["certificates"])
        for names in ((f"{host}.crt", f"{host}.key"), ("public.crt", "private.key")):
            chain, key = (folder / name for name in names)
            if chain.exists() and key.exists():
                return Pair(
                    certificates.read_certificates(read_file(chain, self.kept.vault), chain),
                    certificates.read_key(read_file(key, self.kept.vault), key),
                )
        raise Fault(f"{folder} has neither {host}.crt with {host}.key, nor public.crt with private.key. Add a pair.")
