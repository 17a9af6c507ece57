"""The few facts of a host that roles need. Ansible's own facts can hang on a mount."""

from __future__ import annotations

import os
from typing import cast

from ..audit.places import SETTINGS as AUDIT_SETTINGS
from ..backup.places import CONFIG as BACKUP_CONFIG
from ..changes import store_traces
from ..core.files import OwnedFiles, read
from ..core.plan.hosts import HostPlan
from ..core.returned import Result
from ..core.run import Run
from ..encryption.places import TANG, UNLOCK
from ..host import firewall, systemd
from ..host.machine import processors, require_fit
from ..kerberos.checks import CONFIG as KERBEROS_CONFIG
from ..labdata.places import CONFIG as LABDATA_CONFIG
from ..monitoring.places import EXPORTER, PROMETHEUS
from ..net import roce
from ..people import accounts, snaps
from ..people.directory_config import CONFIG as SSSD_CONFIG
from ..systems.nfs import nfsd
from .facts import Facts
from .systems import SYSTEMS

_NO_LOGIN = 2**32 - 1


def login_uid() -> int:
    """Of the account that Ansible logged in with. Zero if that is root, or is not known."""
    found = os.environ.get("SUDO_UID") or read("/proc/self/loginuid").strip()
    return int(found) if found.isdigit() and int(found) != _NO_LOGIN else 0


def inspect(run: Run, staged: bool, survey_for: HostPlan | None = None) -> None:
    system = require_fit(staged)
    manager = "NetworkManager.service"
    uses_manager = systemd.active([manager]) or (systemd.UNITS / "multi-user.target.wants" / manager).is_symlink()
    facts = Facts(
        system=system,
        renderer="NetworkManager" if uses_manager else "networkd",
        ufw=firewall.is_active(),
        installed={each.name: each.is_installed() for each in SYSTEMS},
        is_watched=any((systemd.UNITS / unit).exists() for unit in (EXPORTER, PROMETHEUS)),
        is_audited=AUDIT_SETTINGS.exists(),
        has_labdata=LABDATA_CONFIG.exists(),
        has_encryption=(systemd.UNITS / UNLOCK).exists(),
        has_tang=(systemd.UNITS / TANG).exists(),
        has_roce=roce.is_set_up(),
        has_backup=BACKUP_CONFIG.exists(),
        stores=store_traces.find(),
        has_roster=accounts.are_in(read("/etc/passwd")),
        has_snapd=snaps.are_in_use(),
        has_snap_homes=snaps.RECORD.exists(),
        has_directory=OwnedFiles(run, "directory").owns(SSSD_CONFIG),
        has_kerberos=KERBEROS_CONFIG.exists(),
        login_uid=login_uid(),
        listens_on_rdma=nfsd.listens_on("rdma"),
        nfsd_threads=min(max(4 * processors(), 16), 256),
    )
    run.result.update(cast(Result, facts))
    if survey_for:
        from ..changes import shares_survey

        shares_survey.survey_if_quick(run, survey_for)
