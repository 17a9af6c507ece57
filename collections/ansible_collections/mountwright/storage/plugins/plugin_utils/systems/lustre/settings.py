"""`lab_lustre`, targets and the layouts of shares, as the inventory has them."""

import re
from typing import Annotated

from pydantic import BeforeValidator

from ....module_utils.core.plan.lustre import LustreRole
from ....module_utils.core.plan.shares import Transport
from ...core import spellings as read
from ...core.model import Entry, Flag, Name, Text, within
from ...core.spellings import GIB, KIB, MIB, BadValue

GROUP_OF: dict[LustreRole, str] = {"mgt": "lustre_mgs", "mdt": "lustre_mds", "ost": "lustre_oss"}
GROUPS = tuple(GROUP_OF.values())
DEFAULT_CHUNK = 4 * MIB
_ROLE = read.one_of("mgt", "mdt", "ost", mgs="mgt", mds="mdt", meta="mdt", oss="ost", storage="ost")


def _name(value: object) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,7}", read.text(value)):
        reason = "a Lustre filesystem has a name of 1 to 8 characters"
        raise BadValue(reason, "Use small letters, digits and underscores, and begin with a letter.")
    return read.text(value)


def _source(value: object) -> str:
    return read.web_address(value).rstrip("/") if "://" in read.text(value) else read.text(value)


def _word(value: object) -> str:
    if not re.fullmatch(r"[\w./-]+", read.text(value), re.ASCII):
        raise BadValue("this is no part of a repository's address", "Write it as apt's sources have it.")
    return read.text(value)


def _release(value: object) -> str:
    if not re.fullmatch(r"2\.\d+\.\d+", read.text(value), re.ASCII):
        raise BadValue("this is not a release of Lustre", "Write all three numbers, as in 2.17.0.")
    return read.text(value)


def _chunk(value: object) -> int:
    amount = read.size(64 * KIB, 256 * MIB, "4 MiB")(value)
    if amount & (amount - 1):
        raise BadValue("a chunk is a power of two", "Use a size such as 1 MiB or 4 MiB, not 4 MB.")
    return amount


class Lustre(Entry):
    packages: Annotated[str, BeforeValidator(_source)] | None = None
    """A folder of packages on the controller, or the URL of an apt repository."""
    key: Text | None = None
    """With a URL: the file of the key that signs the repository, in full or from the inventory's folder."""
    suite: Annotated[str, BeforeValidator(_word)] | None = None
    """With a URL: apt's suite, or `./` for a flat repository. By default the host's codename, such as `noble`."""
    component: Annotated[str, BeforeValidator(_word)] = "main"
    """With a URL: apt's component."""
    version: Annotated[str, BeforeValidator(_release)] | None = None
    """The release that a new host gets, such as 2.17.0. By default the newest on offer. No run changes a host's."""
    any_kernel: Flag = False
    """Let DKMS build for a kernel that upstream's release does not support, as a vendor's may."""
    network: Name | None = None
    """The network that servers and clients use. Needed when the lab has more than one."""
    name: Annotated[str, BeforeValidator(_name)] = "lab"
    """Of the filesystem that Mountwright builds: up to 8 characters, and fixed for life."""
    transport: Annotated[Transport, BeforeValidator(read.one_of("rdma", "tcp", o2ib="rdma"))] = "tcp"
    """`rdma` or `tcp`, for the filesystem that Mountwright builds. It is part of each server's address. A `source`
    names its own."""


class Target(Entry):
    role: Annotated[LustreRole, BeforeValidator(_ROLE)]
    """`mdt` for metadata, or `ost` for the contents of files. `mgt` is needed only on a management host that has no
    `mdt`. The host must be in the group of that role."""
    index: Annotated[int, within(0, 65534, "Lustre numbers its targets from 0 to 65534")] | None = None
    """From 0, unique within the role, and fixed for life. One `mdt` must have 0."""


class Stripe(Entry):
    chunk: Annotated[int, BeforeValidator(_chunk)] = DEFAULT_CHUNK
    """A power of two from 64 KiB to 256 MiB."""
    targets: Annotated[int, within(1, 2000, "Lustre spreads a file over 1 to 2000 targets")] | None = None
    """How many object targets each new file is spread over. By default a file widens as it grows: one target up to
    256 MiB, four up to 16 GiB, and all beyond."""


PROGRESSIVE = ((256 * MIB, 1), (16 * GIB, 4), (None, -1))
"""Where each stretch of a file ends, and how many targets it lies on."""
