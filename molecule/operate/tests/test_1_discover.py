"""The lab's inventory is drafted again from its hosts alone."""

import json
import re
import subprocess
import sys

from mountwright.inventory import InventoryOptions

HOSTS = ("store-1", "store-2", "spark-03")
# Without the arrays' members, whose superblocks change by themselves.
STATE = """
    find /etc /var/lib/mountwright /var/log/mountwright-* /var/lib/dpkg -printf '%p %T@ %m\\n' | sort | cksum
    ip -4 -oneline address | cut -d' ' -f1-8
    grep -e ' /srv/' -e ' /shared/' /proc/mounts | grep -v -e -snapshots | cut -d' ' -f1-3
    cat /dev/null /var/lib/nfs/etab
    for disk in /dev/disk/by-id/*spare*; do head -c 1M "$disk" | cksum; done
"""


def uncomment(path, names):
    """As the draft tells the owner of a lab that Mountwright built."""
    entry = re.compile(rf"^  # ({'|'.join(names)}):\n(  #   .*\n)*", re.MULTILINE)
    path.write_text(entry.sub(lambda found: re.sub(r"(?m)^  # ", "  ", found[0]), path.read_text()))


def essentials(twin, name, host, volumes):
    """A disk has several IDs, so those are resolved."""

    def nodes(volume):
        return sorted(
            twin.host(name).check_output(f"readlink -e {' '.join(volume['disks'] or [volume['device']])}").split()
        )

    folders = {folder["share"]: folder["path"] for folder in host["folders"]}
    return {
        "links": [(each["device"], each["address"], each["mtu"], each["managed"]) for each in host["links"]],
        "volumes": {
            key: (each["mount"], each["raid"], nodes(each)) for key, each in host["volumes"].items() if key in volumes
        },
        "folders": folders,
        "exports": {
            (each["path"], client, "rw" in each["options"])
            for each in host["exports"]
            for client in each["clients"]
            if each["path"] in folders.values()
        },
        "mounts": {each["path"]: (each["source"], "rw" in each["options"]) for each in host["mounts"]},
    }


def test_the_draft_passes_check_and_gives_the_labs_own_plan(twin, tmp_path):
    def state():
        return [twin.host(name).run("sh -c %s", STATE).stdout for name in HOSTS]

    assert twin.as_user("spark-03", "ls /shared/work /shared/people /shared/scratch", 20001, 30001).succeeded
    before, program = state(), [sys.executable, "-m", "mountwright"]
    words = ["discover", *HOSTS, f"--ssh-config={twin.ssh_config}", f"--output={tmp_path}", "--lldp-wait=1", "--json"]
    found = json.loads(subprocess.run([*program, *words], stdout=subprocess.PIPE, timeout=600, check=False).stdout)
    assert (found["failures"], found["errors"]) == ([], [])
    assert state() == before
    subprocess.run([*program, "check", "-i", tmp_path], timeout=600, check=True)

    [pool] = (each for each in found["hosts"]["store-1"]["filesystems"] if each["our_name"])
    assert (pool["our_name"], pool["raid"], len(pool["disks"]), pool["is_encrypted"]) == ("pool", 5, 3, True)
    disks = [disk for name in HOSTS for disk in found["hosts"][name]["disks"] if "nvme" in disk["node"]]
    assert {"spare" in disk["id"] for disk in disks if not disk["contents"]} == {True}
    assert {"spare" in disk["id"] for disk in disks if disk["contents"]} == {False}

    for name in HOSTS:
        uncomment(tmp_path / f"host_vars/{name}.yml", ["pool", "second"])
    uncomment(tmp_path / "group_vars/all/lab.yml", ["work", "people", "scratch"])
    drafted, real = (InventoryOptions([str(source)]).plan() for source in (tmp_path, twin.inventory))
    assert drafted.problems.errors == []
    for name in HOSTS:
        own, draft = real.plan["hosts"][name], drafted.plan["hosts"][name]
        assert essentials(twin, name, draft, own["volumes"]) == essentials(twin, name, own, own["volumes"])
