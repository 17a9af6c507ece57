"""Prints `lab_minio.binary` for the scenarios, after fetching conda-forge's MinIO once.

That build is old and has known holes, so it is for sealed twins only.
"""

import asyncio
import hashlib
import json
import platform

from mountwright.locations import cache

PREFIX = cache() / "test-minio"
SERVER, CLIENT = PREFIX / "bin/minio", PREFIX / "bin/mc"
_PACKAGES = ["minio-server ==2025.01.20.14.49.07", "minio-client"]


async def fetch() -> None:
    import rattler  # slow, and Ansible runs this script once for each host

    records = await rattler.solve(["conda-forge"], _PACKAGES, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, PREFIX, show_progress=False)


if __name__ == "__main__":
    if not (SERVER.exists() and CLIENT.exists()):
        asyncio.run(asyncio.wait_for(fetch(), 900))
    architecture = "arm64" if platform.machine() == "aarch64" else "amd64"
    print(json.dumps({architecture: {"file": str(SERVER), "sha256": hashlib.sha256(SERVER.read_bytes()).hexdigest()}}))
