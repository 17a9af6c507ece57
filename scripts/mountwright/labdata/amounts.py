"""Sizes and times. As in the inventory, GB is 10^9 bytes, and GiB or a bare G is 2^30."""

import re
from decimal import Decimal

from .failures import WrongInput


def size(written: str) -> int:
    parts = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?)\s*(?:([kmgtp])(i?)(b?)|b)?", written.strip().lower())
    if not parts or not float(parts[1]):
        raise WrongInput(f"{written!r} is not a size. Write it like 500MB or 2GiB; decimals take a dot.")
    number, prefix, binary, suffix = parts.groups()
    return int(Decimal(number) * (1000 if suffix and not binary else 1024) ** " kmgtp".index(prefix or " "))


def shown(amount: int) -> str:
    power = min((len(str(amount)) - 1) // 3, 5)
    return f"{amount / 1000**power:.4g} {['B', 'kB', 'MB', 'GB', 'TB', 'PB'][power]}"


def seconds(written: str) -> int:
    parts = re.fullmatch(r"([0-9]{1,9})\s*(s|sec|seconds?|m|min|minutes?|h|hours?|d|days?)?", written.strip().lower())
    if not parts:
        raise WrongInput(f"{written!r} is not a time. Write it like 90s, 30m, 12h or 7d.")
    return int(parts[1]) * {"s": 1, "m": 60, "h": 3600, "d": 86400}[(parts[2] or "s")[0]]
