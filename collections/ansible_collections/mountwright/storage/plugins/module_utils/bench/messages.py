"""What `mountwright bench` sends to the hosts, and what they return."""

from __future__ import annotations

from typing import Literal, TypedDict, Union, final

Step = Literal["look", "equip", "create", "attach", "links", "round", "stop", "remove"]
StormAction = Literal["create", "read", "delete"]
FioOptions = dict[str, Union[str, int]]


class _Named(TypedDict, total=False):
    name: str
    """Only of a test whose result is shown."""


class _Test(_Named):
    step: str
    kind: Literal["layout", "sweep", "model", "metadata"]
    most_seconds: int


@final
class FioTest(_Test):
    fio: FioOptions
    files: list[list[str]]
    """For each client, an entry for each thread."""


@final
class StormTest(_Test):
    storm: StormAction
    most_files: int
    seconds: int


Test = Union[FioTest, StormTest]


class Round(TypedDict):
    title: str
    hosts: list[str]
    most_seconds: int
    tests: list[Test]


class BenchLink(TypedDict):
    network: str
    line_rate: float | None
    client: str
    client_address: str
    server: str
    server_address: str


class Bench(TypedDict):
    """The steps `look` and `equip` are given only the first four."""

    name: str
    path: str
    clients: list[str]
    needed_bytes: int
    rounds: list[Round]
    links: list[BenchLink]
    link_seconds: int


class Measurement(TypedDict):
    bytes: int
    operations: int
    seconds: float
    worst_ns: int
    latencies: dict[str, int]
    """Counts, by the upper bound of their bin in nanoseconds."""


class MeasuredTest(Measurement):
    step: str


class MeasuredLink(BenchLink):
    """Rates are in bytes a second."""

    to_client: float
    to_server: float


class FailedLink(BenchLink):
    error: str


class OverRdma(TypedDict, total=False):
    """What a link gains where the client's end has an RDMA device."""

    rdma_to_client: float
    rdma_to_server: float
    rdma_error: str
    shown_rate: float | None
    """The speed that the client's NIC reports."""
    is_connectx_7: bool
