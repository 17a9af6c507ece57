"""What earlier tasks of a run have registered for a host."""

from collections.abc import Mapping
from typing import Any

from ...module_utils.verify.facts import Facts

Hostvars = Mapping[str, Mapping[str, Any]]


def facts_of(host: str, hostvars: Hostvars) -> Facts | None:
    """None for a host that is outside the run, or on which preflight failed."""
    facts: Facts | None = hostvars[host].get("preflight_machine")
    return facts if facts and any(key in facts for key in Facts.__annotations__) else None
