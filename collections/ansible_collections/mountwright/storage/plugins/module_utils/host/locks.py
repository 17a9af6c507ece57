"""Locks that keep our own processes apart."""

from __future__ import annotations

from pathlib import Path


def lock_path(name: str) -> Path:
    return Path("/run", f"mountwright-{name}.lock")


def lock_file(name: str) -> Path:
    """Whoever can open a file can hold its lock, and flock(1) would make one that everyone can open."""
    path = lock_path(name)
    path.touch(mode=0o600)
    return path
