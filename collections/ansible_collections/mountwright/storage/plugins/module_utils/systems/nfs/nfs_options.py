"""NFS mount options: written by the planner, read back on the hosts."""

from __future__ import annotations

NFS_PORT = 2049
RDMA_PORT = 20049
SECURITY = ("sys", "krb5", "krb5i", "krb5p")
"""From the weakest."""


def mount_options(
    version: str, transport: str, nconnect: int, writable: bool, security: str = "sys", links: int = 1
) -> list[str]:
    options = [f"vers={version}", f"proto={transport}"]
    if transport == "rdma":
        options.append(f"port={RDMA_PORT}")
    if nconnect > 1:
        options.append(f"nconnect={nconnect}")
    if links > nconnect:
        options.append(f"max_connect={links}")  # room for one connection on each
    if security != "sys":
        options.append(f"sec={security}")
    # A soft mount can corrupt data silently when the server is slow.
    return [*options, "hard", "rw" if writable else "ro", "nosuid", "nodev"]
