"""What a host, or a storage system on it, has to say before a reboot."""

from __future__ import annotations

from typing import Literal, TypedDict

Weight = Literal["note", "job", "outage", "refusal"]
"""A `job` would be ended and an `outage` fails others' work, so each needs consent. Nothing overrides a `refusal`."""


class Finding(TypedDict):
    weight: Weight
    subject: str
    detail: str


def finding(weight: Weight, subject: str, detail: str) -> Finding:
    return {"weight": weight, "subject": subject, "detail": detail}


class Survey(TypedDict):
    kernel: str
    next_kernel: str
    is_finished: bool
    """It has been rebooted lately, and no update waits."""
    findings: list[Finding]
    obstacles: list[str]
    """Why it may not reboot, each with the way forward."""
