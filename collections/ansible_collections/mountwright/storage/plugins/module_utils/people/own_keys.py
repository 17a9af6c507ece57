"""SSH keys that people add themselves, once, to their folder on a share."""

from __future__ import annotations

import inspect
import re
import shlex
from pathlib import Path

from ..core.files import Opaque, OwnedFiles, forget, keep_opaque, read
from ..core.plan.people import Accounts
from ..core.run import Run
from . import key_command

PROGRAM = Path("/usr/local/lib/mountwright/key_command.py")
ADDER = Path("/usr/local/bin/add-ssh-key")
_ADDER_START = "#!/bin/sh\n# Mountwright: adds an SSH key that works at every desktop.\n"
_ADDER_REST = """\
keys=$folder/.ssh/authorized_keys
fail() { echo "add-ssh-key: $1" >&2; exit 2; }
case ${1-} in
  -*) fail "give it a .pub file, or paste that file's line. Your keys are in $keys." ;;
  '') if [ -t 0 ]; then echo "Paste the one line of your .pub file, and press Enter."; fi; read -r key || : ;;
  *) read -r key <"$1" || : ;;
esac
key=$(printf %s "${key-}" | tr -d '\\r')
case $key in *'PRIVATE KEY'*) fail "this is a private key. Give the .pub file beside it." ;; esac
seen=$(printf '%s\\n' "$key" | ssh-keygen -l -f - 2>/dev/null) || fail "this is not a whole SSH public key."
[ -d "$folder" ] || fail "you have no folder $folder, or its server is away."
umask 077
mkdir -p "$folder/.ssh"
if ! grep -qsxF -- "$key" "$keys"; then
  if [ -s "$keys" ] && [ -n "$(tail -c 1 "$keys")" ]; then echo >>"$keys"; fi
  printf '%s\\n' "$key" >>"$keys"
fi
chmod go-w "$folder" "$folder/.ssh" "$keys"
echo "$seen works at every desktop. To take it back, delete its line in $keys."
"""


def _mounts(host: Accounts) -> list[str]:
    """In a home on a share, sshd finds the keys by itself."""
    return [] if host["home"] else [mount for _, mount in sorted(host["links"].items())]


def rules(users: list[str], host: Accounts) -> str:
    """For sshd. They name each person, so they hold for no leaver and for no account of the host's own."""
    plain = [user for user in users if re.fullmatch(r"\w[\w.@-]*", user, re.ASCII)]
    if not plain or not _mounts(host):
        return ""
    folders = " ".join(f'"{mount}/%u"' for mount in _mounts(host))
    return (
        f"Match User {','.join(plain)}\n"
        f"  AuthorizedKeysCommand /usr/bin/python3 -IS {PROGRAM} %h {folders}\n"
        "  AuthorizedKeysCommandUser %u\n"
    )


def has_another_adder() -> bool:
    return ADDER.exists() and not read(ADDER).startswith(_ADDER_START)


def keep_programs(run: Run, host: Accounts | None) -> None:
    """None takes them away."""
    files, mounts = OwnedFiles(run, "people"), _mounts(host) if host else []
    if mounts:
        files.write(PROGRAM, inspect.getsource(key_command))
    else:
        files.remove(PROGRAM)
    if has_another_adder():
        forget(run, ADDER)
        return
    if top := host and (host["home"] or next(iter(mounts), None)):
        script = f"{_ADDER_START}set -eu\nfolder={shlex.quote(top)}/$(id -un)\n{_ADDER_REST}"
        keep_opaque(run, ADDER, Opaque(script.encode(), 0o755))
    else:
        keep_opaque(run, ADDER, None)
