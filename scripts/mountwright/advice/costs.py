"""The monthly cost of owning storage, beside that of renting it."""

from collections.abc import Mapping
from dataclasses import dataclass

from mountwright.advice.systems import TB

SOURCE = "Standard Intelligence's account of its 30 PB archive"
CLOUD_PRICES = {"aws": 1_130_000 / 30_000, "r2": 270_000 / 30_000}
"""US dollars for a TB and a month."""


@dataclass(frozen=True)
class Cloud:
    name: str
    monthly_per_tb: float
    monthly: float
    times_own: float | None
    break_even_months: float | None
    """None when it does not come within the hardware's life."""
    source: str


@dataclass(frozen=True)
class Costs:
    terabytes: float
    monthly: float
    monthly_per_tb: float
    clouds: list[Cloud]


def compare(capacity: int, hardware: float, years: float, running: float, prices: Mapping[str, float]) -> Costs:
    terabytes, monthly = capacity / TB, hardware / (12 * years) + running

    def cloud(name: str, price: float) -> Cloud:
        rent = price * terabytes
        break_even = hardware / (rent - running) if rent >= monthly and rent > running else None
        source = "you" if name in prices else SOURCE
        return Cloud(name, price, rent, rent / monthly if monthly else None, break_even, source)

    return Costs(terabytes, monthly, monthly / terabytes, [cloud(*each) for each in {**CLOUD_PRICES, **prices}.items()])
