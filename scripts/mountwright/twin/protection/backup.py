"""The backup in a twin. Its repository is a REST server on one of the guests, whatever the real one is."""

import secrets
import time

from mountwright.twin.architectures import system_and_architecture
from mountwright.twin.blueprint import Guest
from mountwright.twin.images import role_packages_of
from mountwright.twin.systems.system import Order, SmallSystem, Variables

PORT, FOLDER, UNIT = 8017, "/var/lib/twin-backup", "twin-backup.service"
_SERVICE = """[Service]
StateDirectory=twin-backup
ExecStart=/usr/bin/restic-rest-server --path {folder} --listen :{port} --no-auth{options}

[Install]
WantedBy=multi-user.target
"""


class SmallBackup(SmallSystem):
    name = "backup"

    def __init__(self, order: Order) -> None:
        super().__init__(order)
        self.settings = self.lab.backup if order.machines else None
        self.for_drills = order.for_drills
        self.senders: list[str] = []
        self.address: str | None = None
        """Of the guest that has the repositories."""

    def _networks(self, host: str) -> dict[str, str]:
        return {link["network"]: link["address"].partition("/")[0] for link in self.plan["hosts"][host]["links"]}

    def _is_sent(self, share: str) -> bool:
        """The twin may lack the client that backs up BeeGFS."""
        return bool(self.address and self.plan["backup"] and self.plan["backup"]["hosts"].get(share) in self.senders)

    def equip(self, guest: Guest) -> None:
        if not self.settings:
            return
        if self.plan["hosts"][guest.name]["backup"]:
            guest.installed += role_packages_of("backup")
            self.senders.append(guest.name)
        elif not self.address and system_and_architecture(guest.image)[0] != "debian-12":
            senders = [self._networks(name) for name, host in self.plan["hosts"].items() if host["backup"]]
            own = self._networks(guest.name)
            self.address = next((own[name] for name in own if all(name in each for each in senders)), None)
            if self.address:
                options = " --append-only" if self.settings.append_only else ""
                guest.installed.append("restic-rest-server")
                guest.services[UNIT] = _SERVICE.format(folder=FOLDER, port=PORT, options=options)

    def variables(self, clients: list[str]) -> Variables:
        if not self.settings or not self.address:
            return {}
        settings = self.settings.model_dump(include={"append_only", "schedule", "hour", "keep"})
        if self.for_drills:
            # One that fell due during an outage would fail every later drill's `verify`. Guests keep UTC.
            settings |= {"schedule": "daily", "hour": (time.gmtime().tm_hour + 12) % 24}
        settings["repository"] = f"rest:http://{self.address}:{PORT}"
        for share, host in (self.plan["backup"]["hosts"] if self.plan["backup"] else {}).items():
            if self.lab.shares[share].type == "beegfs" and host in clients:
                settings["beegfs_client"] = host
        return {"lab_backup": settings, "lab_backup_password": secrets.token_urlsafe(24)}

    def share_variables(self, share: str) -> Variables:
        return {"backup": False} if self.lab.backup and not self._is_sent(share) else {}

    def left_out(self) -> list[str]:
        if self.address:
            return ["the backup's real target: a REST server on one of the guests stands in for it"]
        if self.lab.backup:
            return ["the backup, which needs --machines and a further guest on the servers' network, not of Debian 12"]
        return []
