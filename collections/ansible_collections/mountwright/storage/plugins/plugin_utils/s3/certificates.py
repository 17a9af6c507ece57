"""Where an object store's certificates come from: the operator's folder, or the lab's CA."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ...module_utils.core.faults import Fault
from ...module_utils.core.plan.s3 import OWN_DOMAIN
from ...module_utils.core.run import Run
from ..secrets import certificates
from ..secrets.authority import LabAuthority
from ..secrets.certificates import Pair
from ..secrets.kept_secrets import KeptSecrets, read_file


@dataclass
class StoreCertificates:
    kept: KeptSecrets
    service: str
    """Names the CA's files."""
    mark: str
    """The line that comes before the lab's CA, by which it is known on a host."""
    folder: str | None
    has_tls: bool = True

    @property
    def own(self) -> LabAuthority:
        return LabAuthority(self.kept, self.service, OWN_DOMAIN.lstrip("."))

    @property
    def uses_lab_authority(self) -> bool:
        return self.has_tls and not self.folder

    def authority(self) -> str:
        """What servers and clients must trust. Empty if the system's own CAs do, or if the lab's is yet to be made."""
        if self.uses_lab_authority:
            return self.mark + stored if (stored := self.own.certificate()) else ""
        path = Path(self.folder or "") / "ca.crt"
        if self.has_tls and path.exists():
            return certificates.read_certificates(read_file(path, self.kept.vault), path)
        return ""

    def lacks_authority(self) -> bool:
        return self.uses_lab_authority and not self.authority()

    def make_authority(self, run: Run) -> None:
        self.kept.make_once(run, "the lab's CA", self.lacks_authority, self.own.make)

    def pair(self, title: str, names: Iterable[str], host: str | None = None) -> Pair | None:
        """A `host` may have a pair of its own in the operator's folder."""
        if not self.folder:
            return self.own.issue(title, names) if self.has_tls else None
        choices = [(f"{host}.crt", f"{host}.key")] if host else []
        choices.append(("public.crt", "private.key"))
        for files in choices:
            chain, key = (Path(self.folder) / name for name in files)
            if chain.exists() and key.exists():
                return Pair(
                    certificates.read_certificates(read_file(chain, self.kept.vault), chain),
                    certificates.read_key(read_file(key, self.kept.vault), key),
                )
        lacking = ", nor ".join(" with ".join(files) for files in choices)
        raise Fault(f"{self.folder} has {'neither' if host else 'no'} {lacking}. Add a pair.")
