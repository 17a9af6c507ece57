"""A default ACL, by which new files in a group's folder stay writable for the group whatever their maker's umask."""

from __future__ import annotations

import errno
import os
import stat
import struct

from ..core.run import Run

_DEFAULT_ACL = "system.posix_acl_default"
_OWNER, _GROUP, _OTHERS = 0x01, 0x04, 0x20
_FOR_A_GROUP = stat.S_ISGID | stat.S_IWGRP


def _acl(mode: int) -> bytes:
    entries = ((_OWNER, 7), (_GROUP, 7), (_OTHERS, mode & 5))
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", tag, bits, -1) for tag, bits in entries)


def is_kept(path: str) -> bool:
    """Whether the folder has a default ACL of our making."""
    return _DEFAULT_ACL in os.listxattr(path) and os.getxattr(path, _DEFAULT_ACL) in map(_acl, range(8))


def has_own_acl(path: str) -> bool:
    return "system.posix_acl_access" in os.listxattr(path)


def keep(run: Run, path: str, mode: int) -> None:
    """A default ACL of someone else's making stays."""
    try:
        found = os.getxattr(path, _DEFAULT_ACL)
    except OSError as error:
        if error.errno == errno.EOPNOTSUPP:
            return
        found = b""
    wanted = _acl(mode) if mode & _FOR_A_GROUP == _FOR_A_GROUP else b""
    if found == wanted or (found and found not in map(_acl, range(8))):
        return
    if wanted:
        run.do(f"keep new files in {path} writable for its group", lambda: os.setxattr(path, _DEFAULT_ACL, wanted))
    else:
        run.do(f"stop making new files in {path} writable for its group", lambda: os.removexattr(path, _DEFAULT_ACL))
