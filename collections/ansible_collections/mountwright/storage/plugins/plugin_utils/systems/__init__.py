"""The storage systems. Groups, variables, planning, tables and the reference all follow from this list."""

from ..ground.system import System
from .archive.entry import SYSTEM as ARCHIVE
from .beegfs.entry import SYSTEM as BEEGFS
from .ceph.entry import SYSTEM as CEPH
from .lustre.entry import SYSTEM as LUSTRE
from .minio.entry import SYSTEM as MINIO
from .nfs.entry import SYSTEM as NFS

SYSTEMS: tuple[System, ...] = (NFS, BEEGFS, CEPH, LUSTRE, MINIO, ARCHIVE)
