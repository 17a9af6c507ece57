"""`lab_backup`."""

import re
from typing import Annotated, get_args

from pydantic import BeforeValidator

from ...module_utils.core.plan.backup import Schedule
from ..core import spellings as read
from ..core.model import Entry, Flag, Text, within

_SERVER = r"[A-Za-z0-9][\w.-]*(?::\d{1,5})?"
_PATH = r"(?:/[\w.~+=-]+)"
_FORMS = (
    rf"rest:https?://{_SERVER}{_PATH}*",
    rf"s3:(?:https?://)?{_SERVER}{_PATH}+",
    rf"sftp://{_SERVER}/?{_PATH}+",
    rf"(?:minio|ceph):[\w.-]+{_PATH}*",
)


def _repository(value: object) -> str:
    written = read.text(value).rstrip("/")
    if "@" in written:
        raise read.BadValue("a login does not belong in the address", "Use `login` and lab_backup_key.")
    if short := re.fullmatch(r"sftp:([^/:]+):(.+)", written):
        written = f"sftp://{short[1]}/{short[2]}"
    port = re.search(r"//[^/:]+:(\d+)", written)
    if not any(re.fullmatch(form, written, re.ASCII) for form in _FORMS) or (port and not 0 < int(port[1]) < 2**16):
        forms = (
            "sftp:HOST:/PATH, sftp://HOST:PORT//PATH, s3:https://HOST/BUCKET, rest:https://HOST:PORT, "
            "minio:BUCKET or ceph:BUCKET"
        )
        raise read.BadValue("this is not a repository on another machine", f"Write it like {forms}.")
    return written


def _host_key(value: object) -> str:
    """Also as a line of `ssh-keyscan`, or of a `.pub` file."""
    if not (key := re.search(r"\b(ssh-ed25519|ssh-rsa|ecdsa-sha2-nistp\d+) AAAA[\w+/]+=*", read.text(value), re.ASCII)):
        raise read.BadValue("this is not a public SSH key", "Copy /etc/ssh/ssh_host_ed25519_key.pub from that server.")
    return key[0]


_login = read.matching(r"\w[\w.@+=/-]{0,127}", "this is not a login", "Give a user's name, or an access key's ID.")


class Backup(Entry):
    repository: Annotated[str, BeforeValidator(_repository)]
    """`sftp:HOST:/PATH`, `s3:https://HOST/BUCKET`, `rest:https://HOST:PORT`, or `minio:BUCKET` or `ceph:BUCKET` for
    the lab's own. Each share gets a repository of its name below it."""
    login: Annotated[str, BeforeValidator(_login)] | None = None
    """The SSH or REST user, the S3 access key's ID, or a user of the lab's own store."""
    host_key: Annotated[str, BeforeValidator(_host_key)] | None = None
    """With sftp: the backup server's public host key. No other is accepted."""
    ca_file: Text | None = None
    """With https: the CA, if the system does not trust it. In full, or from the inventory's folder."""
    append_only: Flag = False
    """The backup server refuses deletions, so you delete old backups there. Only a REST server is tested for it."""
    schedule: Annotated[Schedule, BeforeValidator(read.one_of(*get_args(Schedule)))] = "daily"
    """`hourly`, `daily`, or `weekly` on Sundays."""
    hour: Annotated[int, within(0, 23, "a day has the hours 0 to 23")] = 2
    """When a daily or weekly backup starts, by the host's clock."""
    keep: Annotated[int, BeforeValidator(read.days)] = 90
    """For how many days one backup a day is kept. All are kept for the first two."""
    beegfs_client: Text | None = None
    """The client that backs up BeeGFS's shares. By default one that is a server too."""
