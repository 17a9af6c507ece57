"""`labdata stage` on 5,000 small files over NFS with 5 ms of delay, against the release, in virtual machines."""

import io
import subprocess
import tarfile
import tempfile
from pathlib import Path

import tqdm
from labdata_versions import RELEASE, unpack
from nfs_pair import COLD, on, pair
from pack_speed import make_tree

from mountwright.twin.lifecycle import Twin

FILES, DELAY, MOST_SECONDS = 5000, "5ms", 100
SOURCE, PROGRAMS = "/shared/data/small", "/var/tmp/programs"


def send(twin: Twin, host: str, folder: Path, target: str) -> None:
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w", format=tarfile.GNU_FORMAT) as archive:
        for path in folder.iterdir():
            archive.add(path, path.name)
    ssh = ["ssh", "-F", str(twin.ssh_config), host, f"sudo mkdir -p {target} && sudo tar -xomC {target}"]
    subprocess.run(ssh, input=packed.getvalue(), check=True, timeout=300)


def fill(twin: Twin) -> None:
    with tempfile.TemporaryDirectory() as home:
        make_tree(Path(home, "small"), FILES)
        send(twin, "store-1", Path(home, "small"), "/srv/pool/data/small")
        unpack(programs := Path(home, "programs"))
        for module in (top := Path(tqdm.__file__).parent).glob("*.py"):
            (programs / top.name).mkdir(exist_ok=True)
            (programs / top.name / module.name).write_bytes(module.read_bytes())
        send(twin, "desk-2", programs, PROGRAMS)
    # The server's files stay in its memory, so that only the client and the delay count.
    on(twin, "store-1", f"sync; tc qdisc replace dev eth1 root netem delay {DELAY} limit 10000")


def stage(twin: Twin, version: str) -> tuple[float, int]:
    """Seconds, and how many files it had by then. One that is stopped is taken to copy the rest at the same pace."""
    labdata = f"env PYTHONPATH={PROGRAMS}/{version}:{PROGRAMS} python3 -m labdata"
    cache = f"/var/tmp/cache-{version}"
    script = f"""
        {labdata} --version >/dev/null; {COLD}; {labdata} --version >/dev/null; ls /shared/data >/dev/null
        date +%s.%N
        timeout -s KILL {MOST_SECONDS} {labdata} stage {SOURCE} --cache {cache} </dev/null >/dev/null || echo stopped $?
        date +%s.%N
        find {cache} -type f -path '*/d*/[0-9]*/[0-9]*' -printf '%T@\\n'
    """
    started, *lines = on(twin, "desk-2", script).splitlines()
    ending = lines.pop(0) if lines[0].startswith("stopped") else ""
    ended, *written = map(float, lines)
    if ending not in ("", "stopped 137") or len(written) < (2 if ending else FILES):
        raise SystemExit(f"{version} staged {len(written)} of {FILES} files ({ending or 'it ended'}).")
    rest = (FILES - len(written)) * (max(written) - min(written)) / len(written)
    return ended - float(started) + rest, len(written) if ending else FILES


def measure(twin: Twin) -> None:
    fill(twin)
    seconds = []
    for name, version in (("stage", "ours"), (RELEASE, "release")):
        spent, count = stage(twin, version)
        stopped = f", at least, from the {count} files of its first {MOST_SECONDS} s" if spent >= MOST_SECONDS else ""
        print(f"{name}: {spent:.1f} s{stopped}", flush=True)
        seconds.append(spent)
    print(f"{FILES} files with {DELAY} of delay: ratio {seconds[1] / seconds[0]:.1f}")


if __name__ == "__main__":
    with pair() as lab:
        measure(lab)
