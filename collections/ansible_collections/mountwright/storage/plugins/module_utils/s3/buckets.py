"""Buckets: read, compare, change the difference. No bucket is ever deleted."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import NamedTuple, Protocol

from ..core.faults import raise_all
from ..core.plan.s3 import S3Bucket, S3Contents
from ..core.run import Run
from ..core.verdicts import Verdict
from ..core.wording import format_size, some, to_leave

RULE = "mountwright"
"""The ID of our lifecycle rule."""


class Ages(NamedTuple):
    """The days after which things expire."""

    objects: int | None = None
    old_versions: int | None = None


NEVER = Ages()


class Lifecycle(NamedTuple):
    ages: Ages = NEVER
    has_other_rules: bool = False


class Store(Protocol):
    setting: str
    """Where the inventory lists its buckets."""
    rule_tool: str
    """With which an operator edits a lifecycle rule."""

    def names(self) -> list[str]: ...
    def make(self, name: str) -> None: ...
    def holds_objects(self, name: str) -> bool: ...
    def is_versioned(self, name: str) -> bool: ...
    def set_versioned(self, name: str, is_versioned: bool) -> None: ...
    def quota(self, name: str) -> int: ...
    def set_quota(self, name: str, quota: int) -> None: ...
    def lifecycle(self, run: Run, name: str) -> Lifecycle: ...
    def set_expiry(self, name: str, ages: Ages) -> None: ...


def stranded(store: Store, granted: Mapping[str, list[str]], kept: Collection[str]) -> Iterator[str]:
    """A bucket that no user was given is the administrator's alone, and stays within their reach."""
    for name in sorted(granted.keys() - kept):
        if store.holds_objects(name):
            yield (
                f"Bucket {name} holds objects, and would be out of reach for {some(granted[name])}. A bucket cannot be "
                f"renamed: keep `{name}:` in {store.setting}, and copy its objects to the new one. {to_leave(name)}"
            )


def converge(run: Run, store: Store, wanted: Mapping[str, S3Bucket]) -> list[str]:
    """Returns the buckets that are not in the inventory."""
    live = {name: store.lifecycle(run, name) for name in sorted(store.names())}
    ages = {name: Ages(each["expiry_days"], each["old_version_expiry_days"]) for name, each in wanted.items()}
    expiring = sorted(name for name in {*live, *wanted} if live.get(name, Lifecycle()).ages != ages.get(name, NEVER))
    # S3 replaces all rules at once, and a filter that got lost on the way would widen a rule.
    raise_all(
        f"The expiry of bucket {name} must change, and it has lifecycle rules that Mountwright did not write. Make the "
        f"change to the rule `{RULE}` with `{store.rule_tool}`, or remove the other rules."
        for name in expiring
        if name in live and live[name].has_other_rules
    )
    for name, bucket in wanted.items():
        if name not in live:
            run.do(f"make bucket {name}", partial(store.make, name))
        is_versioned = name in live and store.is_versioned(name)
        if bucket["versioning"] not in (None, is_versioned):
            change = f"{'suspend' if is_versioned else 'turn on'} versioning of {name}"
            run.do(change, partial(store.set_versioned, name, not is_versioned))
        quota = bucket["quota_bytes"] or 0
        if (store.quota(name) if name in live else 0) != quota:
            change = f"limit {name} to {format_size(quota)}" if quota else f"remove the quota of {name}"
            run.do(change, partial(store.set_quota, name, quota))
    for name in expiring:
        run.do(_new_expiry(name, ages.get(name, NEVER)), partial(store.set_expiry, name, ages.get(name, NEVER)))
    others = [name for name in live if name not in wanted]
    run.result["other_buckets"] = others
    return others


def _new_expiry(name: str, ages: Ages) -> str:
    parts = [f"{what} after {days} days" for what, days in zip(("objects", "old versions"), ages) if days]
    return f"EXPIRE in {name}: {', '.join(parts)}" if parts else f"stop objects in {name} from expiring"


def changes_from_nothing(contents: S3Contents, server: str) -> list[str]:
    """For check mode, with no server to ask."""
    changes = [f"set up user {name}, once {server} has started" for name in contents["users"]]
    for name, bucket in contents["buckets"].items():
        expiry = f", where objects EXPIRE after {bucket['expiry_days']} days" if bucket["expiry_days"] else ""
        changes.append(f"set up bucket {name}{expiry}, once {server} has started")
    return changes


def judge(contents: S3Contents, changes: list[str], others: list[str]) -> Verdict:
    """By what a run would change, and the buckets that are not in the inventory."""
    if changes:
        return "fault", f"Run site.yml, which would: {'; '.join(changes[:6])}."
    kept = f"; kept, and not in the inventory: {some(others)}" if others else ""
    return "ok", f"buckets: {len(contents['buckets'])}, users: {len(contents['users'])}{kept}"
