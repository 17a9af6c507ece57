"""What the twin knows of each storage system."""

from mountwright.twin.systems.archive import SmallArchive
from mountwright.twin.systems.beegfs import SmallBeegfs
from mountwright.twin.systems.ceph import SmallCeph
from mountwright.twin.systems.lustre import SmallLustre
from mountwright.twin.systems.minio import SmallMinio
from mountwright.twin.systems.nfs import SmallNfs
from mountwright.twin.systems.system import SmallSystem

SYSTEMS: tuple[type[SmallSystem], ...] = (SmallNfs, SmallBeegfs, SmallMinio, SmallArchive, SmallCeph, SmallLustre)
