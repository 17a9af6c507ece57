"""Filters for the roles `archive` and `labdata`."""

import json
from collections.abc import Callable

from ..plugin_utils.data_path.supplies import archive_keys, client_secrets, sources


class FilterModule:
    def filters(self) -> dict[str, Callable[..., object]]:
        return {
            "archive_keys": lambda write_key: json.dumps(archive_keys(write_key)),
            "labdata_secrets": client_secrets,
            "labdata_sources": lambda wanted: sources() if wanted else {},
        }
