"""The archive's `put` and `get` on loopback, against curl and plain nginx with WebDAV. TMPDIR chooses the disk."""

import importlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from labdata_versions import ROOT, cost_of, labdata, make_large_files, unpack, warm

# The tests' archive: the real service behind nginx with the role's configuration, and folders for disks.
sys.path.append(str(ROOT / "tests"))
servers = importlib.import_module("archive_servers")

ROUNDS, MEBIBYTES = 3, 1024
_PLAIN = """
daemon off; master_process off; pid {home}/pid; events {{}}
http {{
    access_log off; sendfile on; client_max_body_size 0; client_body_buffer_size 1m;
    client_body_temp_path {home}/body; fastcgi_temp_path {home}/other; proxy_temp_path {home}/other;
    scgi_temp_path {home}/other; uwsgi_temp_path {home}/other;
    server {{ listen 127.0.0.1:{port}; root {home}/files; dav_methods PUT; create_full_put_path on; }}
}}
"""


@contextmanager
def plain_nginx(home: Path) -> Iterator[str]:
    home.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (home / "nginx.conf").write_text(_PLAIN.format(home=home, port=port))
    with subprocess.Popen([servers.nginx(), "-e", "stderr", "-c", home / "nginx.conf"]) as process:
        try:
            servers.eventually((home / "pid").exists)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


@contextmanager
def archive(home: Path) -> Iterator[None]:
    home.mkdir()
    shelves = servers.Shelves(home)
    os.environ["LABDATA_ARCHIVE"] = shelves.servers["a"]
    for use in ("read", "write"):
        os.environ[f"LABDATA_ARCHIVE_{use.upper()}_KEY_FILE"] = f"{home}/{use}.key"
    try:
        for name in ("b", "a"):
            shelves.start(name)
        cost_of(labdata(home.parent / "ours", "archive", "rebuild"))
        yield
    finally:
        for name in list(shelves.running):
            shelves.kill(name)


def measure(home: Path, plain: str, count: int) -> None:
    make_large_files(source := home / "source", count, MEBIBYTES // count)
    curl = ["curl", "--silent", "--fail", "--noproxy", "*", "--parallel", "--parallel-immediate", "--parallel-max", "4"]
    each, fetched = f"[0-{count - 1}].bin", home / "fetched"
    seconds: dict[str, list[float]] = {}
    for number in range(ROUNDS):
        name = f"{count}-{number}"
        commands = {
            "put": labdata(home / "ours", "archive", "put", "--public", source, name),
            "PUT": [*curl, "--upload-file", f"{source}/{each}", f"{plain}/{name}/"],
            "get": labdata(home / "ours", "archive", "get", name, fetched),
            "GET": [*curl, "--create-dirs", "--output", f"{fetched}/#1", f"{plain}/{name}/{each}"],
        }
        for verb, command in commands.items():
            warm(source)
            for stored in home.glob(f"*/**/files/{name}") if verb.lower() == "get" else ():
                warm(stored)
            seconds.setdefault(verb, []).append(spent := cost_of(command).seconds)
            # Plain nginx and curl end with the data in memory, and labdata with it on the disk.
            started = time.monotonic()
            os.sync()
            seconds.setdefault(f"{verb} synced", []).append(spent + time.monotonic() - started)
            shutil.rmtree(fetched, ignore_errors=True)
        for stored in list(home.glob(f"*/**/files/{name}")):
            shutil.rmtree(stored)
    shutil.rmtree(source)
    for verb in ("put", "get"):
        kinds = (verb, verb.upper(), f"{verb.upper()} synced")
        ours, theirs, synced = (MEBIBYTES / median(seconds[kind]) for kind in kinds)
        print(
            f"{count} x {MEBIBYTES // count} MiB, {verb}: {ours:.0f} MiB/s, plain nginx {theirs:.0f} MiB/s, "
            f"ratio {ours / theirs:.2f}; with a sync after it {synced:.0f} MiB/s, ratio {ours / synced:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        unpack(top := Path(folder))
        with archive(top / "archive"), plain_nginx(top / "plain") as address:
            for files in (4, 1):
                measure(top, address, files)
