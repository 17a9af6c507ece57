"""Which certificate a switch must show: the one of its first contact, or the one that a run consents to."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ....module_utils.core.faults import Fault
from ....module_utils.core.files import replace
from ....module_utils.core.run import Run
from ...core.lab_folder import ends_with_the_job

_FINGERPRINT = re.compile(r"(?<![0-9A-F])(?:[0-9A-F]{2}:?){31}[0-9A-F]{2}(?![0-9A-F:])")


class CertificateChanged(Fault):
    def __init__(self, switch: str, what: str, shown: str) -> None:
        super().__init__(
            f"{what} The password was not sent to it. A switch that has no certificate installed may make a new one "
            "when it restarts, but this could also be another machine. Compare the fingerprint on the switch's "
            f"console (see docs/switches.md), and then run again with `--certificate {switch}:{shown}`, "
            f"or `-e lab_certificate={switch}:{shown}`."
        )


def is_fingerprint(text: str) -> bool:
    return bool(_FINGERPRINT.fullmatch(text.upper()))


def fingerprint_in(text: str) -> str | None:
    """In either case, with or without colons, also in a line that openssl printed."""
    found = _FINGERPRINT.search(text.upper())
    return bytes.fromhex(found[0].replace(":", "")).hex(":").upper() if found else None


def accept(run: Run, folder: Path, switch: str, shown: str, consented: Sequence[str]) -> None:
    path = folder / f"{switch}.fingerprint"
    keep = partial(replace, path, f"sha256 Fingerprint={shown}\n", 0o644)
    # The lookup has taken this switch's name off, so an entry that still has one is for another switch.
    named = [fingerprint_in(each) for each in consented if is_fingerprint(each)]
    if not path.exists():
        if named and shown not in named:
            raise CertificateChanged(switch, "The switch shows another certificate than this run names.", shown)
        if not named and ends_with_the_job(folder):
            raise Fault(
                f"{path} is missing, and this job cannot keep it, so each job would trust any machine at the switch's "
                f"address. The password was not sent. Run once from a clone, and commit that file. Or compare the "
                f"fingerprint on the switch's console, and pass `--certificate {switch}:{shown}`, "
                f"or `-e lab_certificate={switch}:{shown}`."
            )
        # In check mode too, which sends the password like any run.
        keep()
        run.warn(f"First contact: the certificate {shown} is pinned in {path}.")
    elif (pinned := fingerprint_in(path.read_text(encoding="utf-8", errors="replace"))) != shown:
        if shown not in named:
            was = f"is not the pinned one, {pinned}" if pinned else f"is unknown, since {path} holds no fingerprint"
            raise CertificateChanged(switch, f"The switch's certificate {was}.", shown)
        run.do(f"pin the certificate {shown}", keep)
