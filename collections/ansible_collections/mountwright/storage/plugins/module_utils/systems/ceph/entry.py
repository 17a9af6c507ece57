"""Ceph's entry in the hosts' list of storage systems."""

from __future__ import annotations

from ...core.system import System, Transports

SYSTEM = System(
    name="ceph",
    checks=lambda _plan, _clusters, _roster: (),
    metrics=lambda _plan, _clusters: (),
    is_installed=lambda: False,
    before_reboot=lambda _plan, _clusters: (),
    transports=Transports(planned=lambda _options, _clusters: "tcp", live=lambda _options: "tcp", mount_type="cephfs"),
)
