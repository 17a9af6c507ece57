"""The controller's files that Lustre's packages come from: a folder of them, or a repository's key."""

import os
import re
from pathlib import Path

from ....module_utils.core.faults import Fault
from ....module_utils.core.plan.lustre import LustrePackages

_KEY = re.compile(r"-----BEGIN PGP PUBLIC KEY BLOCK-----.*?-----END PGP PUBLIC KEY BLOCK-----", re.DOTALL)


def files_in(source: LustrePackages) -> list[str]:
    """None in a folder that is not there, since hosts that have their packages need none."""
    folder = source["folder"]
    return (
        sorted(name for name in os.listdir(folder) if name.endswith(".deb")) if folder and os.path.isdir(folder) else []
    )


def key_of(source: LustrePackages) -> str:
    if not source["url"]:
        return ""
    try:
        text = Path(source["key"] or "").read_text(errors="replace")
    except OSError as error:
        raise Fault(f"lab_lustre.key: {source['key']} cannot be read: {error.strerror}.") from None
    if len(found := _KEY.findall(text)) != 1:
        raise Fault(
            f"lab_lustre.key: {source['key']} must hold one public key block, as `gpg --export --armor` writes."
        )
    return str(found[0])
