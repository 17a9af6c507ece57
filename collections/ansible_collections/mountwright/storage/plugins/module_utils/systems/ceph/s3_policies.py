"""Who may use a bucket. Ceph has it in the bucket's policy, where our statements are known by their `Sid`."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import partial
from typing import TypedDict

from ...core.plan.ceph_s3 import OWNER
from ...core.plan.s3 import S3User
from ...core.run import Run
from ...s3.rights import READ, WRITE, actions, resources
from .gateway_api import Api

_SID = "Mountwright"
_USER = "arn:aws:iam:::user/"
# Whoever wrote an object owns it, and keeps every right to it that no statement denies.
_NO_WRITER_MAY = ("DeleteObjectVersion", "PutObjectAcl", "PutObjectVersionAcl")
_NO_READER_MAY = (*_NO_WRITER_MAY, *WRITE[len(READ) :])
_PRIVATE = "<PublicAccessBlockConfiguration><IgnorePublicAcls>true</IgnorePublicAcls></PublicAccessBlockConfiguration>"


class Statement(TypedDict, total=False):
    Sid: str
    Effect: str
    Principal: dict[str, list[str]]
    Action: list[str]
    Resource: list[str]


def read(api: Api, bucket: str) -> list[Statement]:
    found = json.loads(api.call("GET", f"/{bucket}", {"policy": ""}, absent_ok=True) or "{}").get("Statement", [])
    return found if isinstance(found, list) else [found]


def granted(statements: list[Statement]) -> list[str]:
    """The users whom we let in."""
    allowing = (each for each in statements if _is_ours(each) and each["Effect"] == "Allow")
    return sorted({user.removeprefix(_USER) for each in allowing for user in each["Principal"]["AWS"]} - {OWNER})


def converge(run: Run, api: Api, bucket: str, live: list[Statement], users: Mapping[str, S3User]) -> None:
    readers, writers = (sorted(name for name in users if bucket in users[name][key]) for key in ("read", "write"))
    parts = {
        "Owner": ("Allow", ("*",), [OWNER]),
        "Readers": ("Allow", READ, readers),
        "Writers": ("Allow", WRITE, writers),
        "NotReaders": ("Deny", _NO_READER_MAY, readers),
        "NotWriters": ("Deny", _NO_WRITER_MAY, writers),
        "Others": ("Deny", ("*",), sorted(users.keys() - {*readers, *writers})),
    }
    wanted = [
        Statement(
            Sid=_SID + title,
            Effect=effect,
            Principal={"AWS": [_USER + name for name in names]},
            Action=actions(verbs),
            Resource=resources(bucket),
        )
        for title, (effect, verbs, names) in parts.items()
        if names
    ]
    if list(filter(_is_ours, live)) != wanted:
        rights = [f"{', '.join(names)} {verb}" for verb, names in (("read", readers), ("write", writers)) if names]
        change = f"let {' and '.join(rights) or 'no user into'} {bucket}"
        run.do(change, partial(_write, api, bucket, live, wanted))


def _is_ours(statement: Statement) -> bool:
    return statement.get("Sid", "").startswith(_SID)


def _write(api: Api, bucket: str, live: list[Statement], ours: list[Statement]) -> None:
    if not any(map(_is_ours, live)):
        # Or a writer could publish an object, with an ACL in its upload.
        api.call("PUT", f"/{bucket}", {"publicAccessBlock": ""}, _PRIVATE)
    statements = [*ours, *(each for each in live if not _is_ours(each))]
    api.call("PUT", f"/{bucket}", {"policy": ""}, json.dumps({"Version": "2012-10-17", "Statement": statements}))
