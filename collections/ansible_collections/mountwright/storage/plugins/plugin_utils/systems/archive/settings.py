"""`lab_archive`."""

from typing import Annotated

from ...core.model import Account, Capacity, Entry, Hosts, Name, Text, within


class Archive(Entry):
    network: Name | None = None
    """A name in `lab_networks`. By default the only one."""
    port: Annotated[int, within(1024, 65535, "services without root use ports from 1024")] = 9400
    """The port of nginx, on each server's storage address."""
    catalogue: Text | None = None
    """The server that keeps the catalogue. Needed once there are several."""
    writers: Hosts = ()
    """Clients that get the write key."""
    writer_group: Account | None = None
    """The group that may use that key there. By default only root may."""
    drive_size: Capacity | None = None
    """The size of one disk. It only lets `plan` show the capacity."""
