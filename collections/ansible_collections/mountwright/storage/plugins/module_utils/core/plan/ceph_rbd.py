"""Ceph's pools of block devices."""

from __future__ import annotations

from typing import TypedDict


class RbdPool(TypedDict):
    images: dict[str, int]
    """Each with its size in bytes."""
    clients: list[str]
    """The hosts that hold a key to it."""
