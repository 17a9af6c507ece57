"""`discover` on a server that has every kind of volume. It only reads."""

import json
import subprocess
import sys

from mountwright.inventory import InventoryOptions

DISKS = "/dev/disk/by-id/nvme-QEMU*"
CONTENTS = f"wipefs --no-act {DISKS} && find /srv -printf '%p %T@ %m\\n' | sort"


def test_the_draft_knows_every_volume_and_would_format_nothing(twin, store, fingerprint, tmp_path):
    def state():
        """Signatures and files stand for the disks' first blocks, where md rewrites its superblocks by itself."""
        disks = store.check_output(f"ls {DISKS}").split()
        return fingerprint("store").splitlines()[: -len(disks)], store.check_output("sh -c %s", CONTENTS)

    before = state()
    words = ["discover", "store", f"--ssh-config={twin.ssh_config}", f"--output={tmp_path}", "--lldp-wait=1", "--json"]
    done = subprocess.run(
        [sys.executable, "-m", "mountwright", *words], stdout=subprocess.PIPE, timeout=600, check=True
    )
    found = json.loads(done.stdout)["hosts"]["store"]
    assert state() == before

    built = {each["our_name"]: (each["raid"], len(each["disks"])) for each in found["filesystems"] if each["our_name"]}
    assert built == {"six": (6, 4), "ten": (10, 4), "one": (1, 2), "zero": (0, 2), "ready": (None, 1)}
    assert {each["our_name"] for each in found["exports"]} == {"data", "whole", "old"}
    in_use = {node for each in found["filesystems"] if each["our_name"] for node in each["disks"]}
    ours = [disk for disk in found["disks"] if disk["node"] in in_use]
    assert len(ours) == 13 and all(disk["contents"] and "nvme-QEMU" in disk["id"] for disk in ours)

    planned = InventoryOptions([str(tmp_path)]).plan()
    assert planned.problems.errors == []
    store = planned.plan["hosts"]["store"]
    assert [(name, volume["existing"]) for name, volume in store["volumes"].items()] == [("old", True)]
    assert [link["address"] for link in store["links"]] == ["192.0.2.1/24"]
