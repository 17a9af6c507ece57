"""What `shrink` asks of a storage system. Each answer is by default that of a system that the lab does not have."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.hosts import HostPlan
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.lab import Plan
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.shares import Folder
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.volumes import Volume
from ansible_collections.mountwright.storage.plugins.plugin_utils.lab import Lab
from mountwright.twin.blueprint import Guest

Variables = dict[str, object]
"""For the twin's inventory."""
Trait = tuple[object, ...]
"""Something that a client does. The twin has at least one client that does it."""


@dataclass(frozen=True)
class Order:
    """The real lab, and the kind of twin that is wanted of it."""

    lab: Lab
    plan: Plan
    machines: bool
    images: Sequence[str]
    client_image: str | None = None
    """For guests that serve nothing."""
    for_drills: bool = False


class SmallSystem:
    """One storage system of a lab, cut down for its twin."""

    name: ClassVar[str]
    runs_in_containers: ClassVar[bool] = False
    """Whether it runs for real without a kernel of its own."""
    servers_stay_clients: ClassVar[bool] = True
    """Whether a server that is also a client is one in the twin, though it adds no trait."""

    def __init__(self, order: Order) -> None:
        self.lab, self.plan = order.lab, order.plan
        self.servers: list[str] = []
        """Those that the twin keeps."""
        self.shares: list[str] = []

    def traits(self, client: HostPlan) -> set[Trait]:
        return set()

    def stages_in_container(self, host: HostPlan) -> bool:
        """Whether a container can hold only this host's configuration."""
        return False

    def equip(self, guest: Guest) -> None:
        """Adds the accounts, packages and hardware that the guest needs for this system."""

    def groups(self) -> dict[str, list[str]]:
        return {}

    def variables(self, clients: list[str]) -> Variables:
        """For the group `all`. Secrets are made anew."""
        return {}

    def host_variables(self, host: str) -> Variables:
        return {}

    def drive_slots(self, host: str) -> list[int]:
        """Those of its `lab_drives` that the host keeps."""
        return []

    def own_volumes(self, host: str, new_disks: Callable[[int], list[str]]) -> dict[str, Variables]:
        """Those of its `lab_volumes` that the system has taken out of the plan's. `new_disks` gives so many paths."""
        return {}

    def drops_volume(self, volume: Volume) -> bool:
        return False

    def volume_variables(self, volume: Volume) -> Variables:
        return {}

    def share_variables(self, share: str) -> Variables:
        """These override what the share's own settings say."""
        return {}

    def left_out(self) -> list[str]:
        """What the rehearsal's report says that it did not try."""
        return []


def add_owners(guest: Guest, folders: Sequence[Folder]) -> None:
    guest.users += [folder["owner"] for folder in folders if folder["owner"]]
    guest.groups += [folder["group"] for folder in folders if folder["group"]]
