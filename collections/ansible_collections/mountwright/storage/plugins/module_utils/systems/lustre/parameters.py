"""What Lustre's modules say of themselves."""

from __future__ import annotations

import re

from ...core.commands import execute, installed


def read(*patterns: str) -> dict[str, str]:
    """By full name. One that is not there is left out, as all are where Lustre is not loaded."""
    if not installed("lctl"):
        return {}
    listing = execute("lctl", "get_param", *patterns, check=False).text
    _, *parts = re.split(r"^([\w.@:-]+)=", listing, flags=re.MULTILINE)
    return {name: text.strip() for name, text in zip(parts[::2], parts[1::2])}
