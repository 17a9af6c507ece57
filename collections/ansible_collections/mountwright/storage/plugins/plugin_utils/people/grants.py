"""The roster's column `containers`. It can make someone root, so no import reads it from a list."""

from ...module_utils.core.plan.people import Runtime
from ..core.spellings import BadValue
from .cells import group_names

_RUNTIMES: tuple[Runtime, ...] = ("docker", "podman")


def runtimes(cell: str) -> tuple[Runtime, ...] | None:
    """None where the cell says nothing."""
    words = set(group_names(cell))
    if words <= {"-"}:
        return None
    if words in ({"none"}, {"no"}):
        return ()
    if not words <= set(_RUNTIMES):
        raise BadValue("this is not a container runtime", "Write podman; docker, which is as good as root; or none.")
    return tuple(runtime for runtime in _RUNTIMES if runtime in words)
