"""Whether a host has Lustre. Every host asks, so this loads nothing else of it."""

from __future__ import annotations

from ...host import systemd

LNET_UNIT = "mountwright-lnet.service"


def is_installed() -> bool:
    return (systemd.UNITS / LNET_UNIT).exists()
