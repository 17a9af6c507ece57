"""Users and their policies. A user is ours if a policy of ours has their name."""

import json
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from minio import Minio, MinioAdmin, S3Error

from ....module_utils.core.plan.s3 import S3User
from ....module_utils.core.run import Run
from ....module_utils.s3.rights import READ, WRITE, actions, resources

_PREFIX = "mountwright-"


def policy_for(access: S3User) -> dict[str, object]:
    # MinIO lets DeleteObject remove a version too, unless that is denied outright.
    parts: list[tuple[str, tuple[str, ...], list[str]]]
    parts = [("Allow", READ, access["read"]), ("Allow", WRITE, access["write"])]
    parts.append(("Deny", ("DeleteObjectVersion",), access["write"]))
    statements = [
        {
            "Effect": effect,
            "Action": actions(names),
            "Resource": resources(*buckets),
        }
        for effect, names, buckets in parts
        if buckets
    ]
    # Any user may otherwise make further keys, which outlive a change of their own.
    no_more_keys = {"Effect": "Deny", "Action": ["admin:CreateServiceAccount"]}
    return {"Version": "2012-10-17", "Statement": [*statements, no_more_keys]}


def _meaning(policy: Mapping[str, Any]) -> list[str]:
    """The server gives each list back in any order."""
    return sorted(
        json.dumps({key: sorted(value) if isinstance(value, list) else value for key, value in sorted(each.items())})
        for each in policy.get("Statement") or ()
    )


def granted_buckets(admin: MinioAdmin) -> dict[str, list[str]]:
    """The buckets that our policies open today, each with its users."""
    granted: dict[str, list[str]] = {}
    for title, policy in sorted(json.loads(admin.policy_list()).items()):
        if not title.startswith(_PREFIX):
            continue
        named = {each for part in policy.get("Statement") or () for each in part.get("Resource") or ()}
        for resource in named:
            if found := re.fullmatch(r"arn:aws:s3:::([^/*]+)", resource):
                granted.setdefault(found[1], []).append(title.removeprefix(_PREFIX))
    return granted


def remove_leavers(run: Run, admin: MinioAdmin, wanted: Mapping[str, S3User]) -> None:
    """Their policies stay for `converge`, and until then show which buckets were served."""
    users, policies = json.loads(admin.user_list()), json.loads(admin.policy_list())
    for name in sorted(users):
        if _PREFIX + name in policies and name not in wanted:
            run.do(f"remove user {name}; their objects stay", partial(admin.user_remove, name))


def converge(
    run: Run,
    admin: MinioAdmin,
    log_in: Callable[[str, str], Minio],
    wanted: Mapping[str, S3User],
    keys: Mapping[str, str],
) -> None:
    users, policies = json.loads(admin.user_list()), json.loads(admin.policy_list())
    for name in sorted(each.removeprefix(_PREFIX) for each in policies if each.startswith(_PREFIX)):
        if name not in wanted:
            run.do(f"remove the policy of {name}", partial(admin.policy_remove, _PREFIX + name))
    for name, access in wanted.items():
        title, policy, user = _PREFIX + name, policy_for(access), users.get(name)
        # The policy comes first, since it is what marks the user as ours.
        if _meaning(policies.get(title, {})) != _meaning(policy):
            granted = {"read": access["read"], "write": access["write"]}
            rights = " and ".join(f"{verb} {', '.join(buckets)}" for verb, buckets in granted.items() if buckets)
            run.do(f"let {name} {rights}", partial(admin.policy_add, title, policy=policy))
        if user is None or user["status"] != "enabled" or not _can_sign(log_in(name, keys[name])):
            verb = "add" if user is None else "set the secret key of" if user["status"] == "enabled" else "enable"
            run.do(f"{verb} user {name}", partial(admin.user_add, name, keys[name]))
        if user is None or user.get("policyName") != title:
            run.do(f"give {name} their policy, and no other", partial(admin.policy_set, title, user=name))


def _can_sign(s3: Minio) -> bool:
    """A secret key cannot be read back, so it is tried."""
    try:
        s3.list_buckets()
    except S3Error as error:
        if error.code not in ("AccessDenied", "SignatureDoesNotMatch"):
            raise
        return error.code == "AccessDenied"
    return True
