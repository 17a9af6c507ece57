"""Phrases that many messages share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from .run import Run


def for_some(change: str, names: list[str]) -> str:
    rest = f" and {len(names) - 8} more" if len(names) > 8 else ""
    return f"{change} {', '.join(names[:8])}{rest}"


def do_for_each(run: Run, change: str, actions: Mapping[str, Callable[[], object]]) -> None:
    if actions:
        run.do(for_some(change, list(actions)), lambda: [action() for action in actions.values()])


def format_speed(megabits: int) -> str:
    return f"{megabits / 1000:g}G"


def some(names: Iterable[str], most: int = 4) -> str:
    listed = list(names)
    rest = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def to_leave(name: str) -> str:
    return f"To leave it unserved, and not erased, run once with --leave-behind {name} (or -e lab_leave_behind={name})."


def format_size(amount: int, *, binary: bool = False) -> str:
    """In the unit that the size was most likely written in."""
    binary = binary or (amount % 2**20 == 0 and amount % 10**6 != 0)
    base, units = (1024, "B KiB MiB GiB TiB PiB EiB") if binary else (1000, "B kB MB GB TB PB EB")
    power = next(power for power in range(6, -1, -1) if amount >= base**power or power == 0)
    return f"{round(amount / base**power, 2):g} {units.split()[power]}"
