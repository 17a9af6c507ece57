"""Filters for the role `monitoring`."""

from collections.abc import Callable

from ..plugin_utils.planner.notifications import notification_secrets


class FilterModule:
    def filters(self) -> dict[str, Callable[..., object]]:
        return {"notification_secrets": notification_secrets}
