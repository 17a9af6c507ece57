"""Ceph's pools of block devices."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypedDict


class RbdPool(TypedDict):
    images: dict[str, int]
    """Each with its size in bytes."""
    clients: list[str]
    """The hosts that hold a key to it."""


def pools_of(host: str, pools: Mapping[str, RbdPool]) -> dict[str, RbdPool]:
    return {name: pool for name, pool in pools.items() if host in pool["clients"]}
