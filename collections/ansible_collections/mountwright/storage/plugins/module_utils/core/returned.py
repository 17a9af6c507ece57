"""The keys of a task's result, for the module or action that writes one and for Python that reads it.

Read a key as `result["key"]`: mypy checks neither `get` nor `in`. A value whose type lies above `core` is an `object`
or a `Mapping` here, and its writer and reader both name that type.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypedDict

from .results import HostStatus, UsageRow
from .verdicts import CheckResult


class UntrustedKey(TypedDict):
    fingerprint: str
    is_changed: bool
    file: str
    """In the host's /etc/ssh."""
    facts: str
    """What the operator needs to decide."""


class Result(TypedDict, total=False):
    """Preflight's `Facts` and the directory's `Membership` are whole results with types of their own."""

    # Looking at a lab
    checks: list[CheckResult]
    lines: list[str]
    status: HostStatus
    usage: list[UsageRow]
    measured: Sequence[Mapping[str, object]]
    # A batch
    failed_task: str
    # Judging a run
    survey: object
    answers: object
    trouble: str
    # Disks, people, Kerberos and switches
    volumes: Sequence[Mapping[str, object]]
    more_to_do: bool
    problem: str
    needs_keytab: bool
    keytab: str
    backup: str
    # Enrolment
    is_another: bool
    host_keys: list[str]
    former_keys: list[str]
    untrusted: UntrustedKey
    admin: str
    admin_key: str
    key_works: bool
    ssh_arguments: str
    # Storage systems. A new one returns what it finds as `survey`, and needs no key of its own.
    lacks: list[str]
    architecture: str
    file_system: str | None
    copy: str
    clock: float
    new_drive: bool
    staged: Sequence[str]
    pools: Sequence[Mapping[str, object]]
    running: list[str]
    starts: bool
    other_buckets: list[str]


class Returned(Result, total=False):
    """With what `Run` and Ansible add."""

    changed: bool
    changes: list[str]
    notes: list[str]
    diff: list[dict[str, str]]
    msg: object
    deprecations: list[dict[str, str]]
