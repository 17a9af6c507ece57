"""The stored result of a bench. Rates are in bytes a second."""

import json
from pathlib import Path

from pydantic import BaseModel, ConfigDict, NonNegativeFloat, PositiveInt, ValidationError

from ansible_collections.mountwright.storage.plugins.plugin_utils.core.spellings import BadValue

VERSION, FORMAT = 1, "mountwright-bench"


class Stored(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Figures(Stored):
    bytes_per_second: NonNegativeFloat
    operations_per_second: NonNegativeFloat
    seconds: NonNegativeFloat
    p999_ms: NonNegativeFloat
    worst_ms: NonNegativeFloat


class Test(Stored):
    name: str
    kind: str
    """`sweep`, `model` or `metadata`."""
    clients: PositiveInt
    total: Figures
    by_client: dict[str, Figures]
    slow_clients: list[str] = []
    likely_limit: str = ""

    @property
    def counts_operations(self) -> bool:
        return self.kind == "metadata" or self.name.startswith("4K")

    def speed(self, figures: Figures | None = None) -> float:
        """In the unit that matters for this test."""
        figures = figures or self.total
        return figures.operations_per_second if self.counts_operations else figures.bytes_per_second


class Link(Stored):
    network: str
    client: str
    server: str
    line_rate: NonNegativeFloat | None = None
    to_client: NonNegativeFloat | None = None
    to_server: NonNegativeFloat | None = None
    error: str | None = None
    rdma_to_client: NonNegativeFloat | None = None
    rdma_to_server: NonNegativeFloat | None = None
    rdma_error: str | None = None
    shown_rate: NonNegativeFloat | None = None
    """The speed that the client's NIC reports."""
    is_connectx_7: bool = False


class Result(Stored):
    format: str = FORMAT
    version: int = VERSION
    started: str
    share: str
    emulated: bool
    quick: bool
    test_seconds: int
    data_bytes: int
    clients: list[str]
    tests: list[Test]
    links: list[Link]
    findings: list[str] = []


def load(path: Path) -> Result:
    fix = "Name a .json file that `mountwright bench` wrote."
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise BadValue(f"it cannot be read: {error.strerror}", fix) from None
    except (ValueError, RecursionError):
        raise BadValue("it is not JSON, or is cut short", fix) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise BadValue("it is not the result of a bench", fix)
    if document.get("version") != VERSION:
        raise BadValue(f"its format has version {document.get('version')!r}, not {VERSION}", "Upgrade Mountwright.")
    try:
        return Result.model_validate(document)
    except ValidationError as invalid:
        first = invalid.errors()[0]
        raise BadValue(f"it is damaged at {'.'.join(map(str, first['loc']))}: {first['msg'].lower()}", fix) from None
