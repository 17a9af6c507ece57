"""The gateways' users. One is ours if it has our display name, and its access key is its name."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import TypedDict

from ...core.plan.ceph_s3 import OWNER
from ...core.run import Run
from .gateway_api import MARK, Api

_NO_BUCKETS = -1
"""As `max_buckets`. With 0 there would be no limit."""


class _Key(TypedDict):
    user: str
    access_key: str
    secret_key: str
    active: bool
    """Ceph 18 does not have it."""


class User(TypedDict):
    user_id: str
    display_name: str
    suspended: int
    max_buckets: int
    keys: list[_Key]


def read_all(api: Api) -> dict[str, User]:
    found = (api.ask("user", {"uid": name}) for name in api.ask("metadata/user", {}) if name != OWNER)
    return {user["user_id"]: user for user in found if user}


def conflicts(live: Mapping[str, User], wanted: Collection[str]) -> Iterator[str]:
    for name, user in live.items():
        if user["display_name"] != MARK:
            for taken in sorted({name, *(key["access_key"] for key in user["keys"])}.intersection(wanted)):
                yield (
                    f"The S3 user {name}, which Mountwright did not make, has the name or access key {taken}. Use "
                    "another name in lab_ceph.s3.users."
                )


def remove_leavers(run: Run, api: Api, live: Mapping[str, User], wanted: Collection[str]) -> None:
    for name, user in live.items():
        if user["display_name"] != MARK or name in wanted:
            continue
        # Ceph removes no user who owns a bucket, which an administrator may have given them.
        if not api.ask("bucket", {"uid": name}):
            run.do(f"remove user {name}; their objects stay", partial(api.call, "DELETE", "/admin/user", {"uid": name}))
        elif user["keys"]:
            run.do(f"take the keys of {name}, who owns buckets", partial(_set_keys, api, name, []))


def converge(run: Run, api: Api, live: Mapping[str, User], wanted: Collection[str], keys: Mapping[str, str]) -> None:
    """A secret key that is not in `keys` is not compared."""
    for name in wanted:
        user, query = live.get(name), {"uid": name, "max-buckets": _NO_BUCKETS, "generate-key": "false"}
        if not user:
            run.do(f"add user {name}", partial(api.call, "PUT", "/admin/user", {**query, "display-name": MARK}))
        elif user["suspended"] or user["max_buckets"] != _NO_BUCKETS:
            change = f"enable user {name}, who may make no buckets"
            run.do(change, partial(api.call, "POST", "/admin/user", {**query, "suspended": "false"}))
        held = {key["access_key"]: key["secret_key"] for key in user["keys"] if key.get("active", True)} if user else {}
        if name not in held or held != {name: keys.get(name, held[name])}:
            key = _Key(user=name, access_key=name, secret_key=keys.get(name, ""), active=True)
            run.do(f"give {name} their secret key, and no other", partial(_set_keys, api, name, [key]))


def _set_keys(api: Api, name: str, keys: list[_Key]) -> None:
    """Through the user's record, since the call for keys takes the secret in its URL."""
    record = api.ask("metadata/user", {"key": name})
    record["data"]["keys"] = keys
    api.call("PUT", "/admin/metadata/user", {"key": name}, json.dumps(record))
