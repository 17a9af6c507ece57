"""What `discover` reads on a host."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from ansible_collections.mountwright.storage.plugins.module_utils.core.files import MARKER
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.discovery import neighbours, survey
from ansible_collections.mountwright.storage.plugins.module_utils.net import lldp
from fake_disks import Filesystem, Shelf
from fake_network import Network
from labs import ROOT

TREES = yaml.safe_load((ROOT / "tests/hosts/gb10_trees.yml").read_text())
BY_ID = "/dev/disk/by-id"
MAC = bytes.fromhex("020000000001")
FRAME = lldp.frame(MAC, "core", "Eth1/2/1")


@pytest.fixture
def network(host):
    host.write("/etc/os-release", 'ID=ubuntu\nVERSION_ID="24.04"\n')
    host.listened = []
    heard = {"enp1s0f0np0": neighbours.parse(FRAME)}
    host.machines.replace(neighbours.listen, lambda names, _: host.listened.extend(names) or heard)
    return Network(host)


@pytest.fixture
def plug(host, network):
    shelf = Shelf(host)

    def plug(name, content=None, sysfs=None, **state):
        device = shelf.plug(f"{BY_ID}/{name}", content, **state)
        for path, text in {"device/model": "Big  Disk \n", **(sysfs or {})}.items():
            host.write(f"/sys/class/block/{device.node}/{path}", text)
        return device

    return plug


def look(host):
    before, run = host.state(), Run()
    survey.report(run, 1)
    assert (host.state(), run.changes) == (before, [])
    assert all(words[:2] in (["ip", "-json"], ["wipefs", "--no-act"]) for words in host.ran)
    return json.loads(json.dumps(run.result["measured"][0]))


def plant(host, tree):
    for path, text in TREES[tree].items():
        host.write(f"/{path}", text)


def test_a_gb10_is_known_with_its_ports_and_no_link_is_raised(host, network):
    network.add("enp1s0f0np0", up=True)
    network.add("enp1s0f1np1")
    plant(host, "cabled")
    host.write("/sys/class/infiniband/rocep1s0f0/device/net/enp1s0f0np0/ifindex")
    found = look(host)
    first, second, management = found["nics"]
    assert (found["is_gb10"], found["product"], found["absent_nic"]) == (True, "Dell Pro Max with GB10 FCM1253", "")
    assert (first["speed"], first["rdma"], first["is_spare"]) == (100_000, True, True)
    assert first["neighbour"] == {"system": "core", "port": "Eth1/2/1"}
    assert (second["up"], second["speed"], second["rdma"], second["neighbour"]) == (False, None, False, None)
    assert (management["is_management"], management["is_spare"], host.listened) == (True, False, ["enp1s0f0np0"])


def test_an_uncabled_gb10_says_why_it_has_no_nic(host, network):
    plant(host, "uncabled")
    assert "while no cable is in" in look(host)["absent_nic"]


def test_wifi_and_a_bonds_member_are_not_spare_and_dockers_bridge_is_no_nic(host, network):
    for name in ("wlan0", "member", "bond0", "docker0", "free"):
        network.add(name, up=True, addresses=["169.254.3.4/16"] if name == "free" else [])
    for name in ("bond0", "docker0"):
        host.machines.filesystem.remove_object(f"/sys/class/net/{name}/device")
    for path in ("wlan0/wireless", "member/upper_bond0", "bond0/lower_member"):
        host.write(f"/sys/class/net/{path}")
    spare = {nic["name"]: nic["is_spare"] for nic in look(host)["nics"]}
    assert spare == {"bond0": False, "free": True, "member": False, "mgmt": False, "wlan0": False}


def test_only_a_disk_that_every_look_finds_empty_is_blank(host, plug):
    plug("blank")
    plug("formatted", Filesystem("xfs", "1", "old"))
    plug("unsigned", zeroed=False)
    plug("broken", broken=True)
    plug("partitioned", sysfs={"part1/partition": "1"})
    plug("held", sysfs={"holders/dm-0": ""})
    contents = {Path(disk["id"]).name: disk["contents"] for disk in look(host)["disks"]}
    assert (len(contents), [name for name in contents if not contents[name]]) == (6, ["blank"])
    assert "Input/output error" in contents["broken"]


def test_a_disk_goes_by_its_serial_number_and_odd_ones_have_a_caveat(host, plug):
    node = plug("nvme-Big_S1", sysfs={"device/transport": "pcie\n"}).node
    for name in ("nvme-Big_S1_1", "nvme-eui.0123456789abcdef0123", "lvm-pv-uuid-0123456789abcdef0123456789"):
        Path(BY_ID, name).symlink_to(f"/dev/{node}")
    plug("stick", sysfs={"removable": "1\n"})
    plug("remote", sysfs={"device/nvme3/transport": "tcp\n"})
    plug("locked", sysfs={"ro": "1\n"})
    plug("one-path", sysfs={"hidden": "1\n"})
    host.write("/sys/class/block/loop0/size", "8\n")
    disks = look(host)["disks"]
    assert (disks[0]["id"], disks[0]["model"], disks[0]["bytes"]) == (f"{BY_ID}/nvme-Big_S1_1", "Big Disk", 2**30)
    assert [disk["caveat"].partition(" ")[0] for disk in disks] == ["", "removable", "attached", "read-only"]


def test_arrays_mounts_and_exports_are_read_without_touching_a_mount(host, plug):
    nodes = [plug(name, zeroed=False).node for name in ("a", "b")]
    for path in ("md/level", *(f"slaves/{node}" for node in nodes)):
        host.write(f"/sys/class/block/md0/{path}", "raid1\n")
    host.mount("/srv/my data", "/dev/md0")
    host.mount("/export/part", "/dev/md0", root="/part")
    host.mount("/snap/x", "/dev/loop0", "squashfs")
    host.mount("/mnt/far", "nas:/vol/x/", "nfs4", "ro,vers=4.2,proto=tcp,addr=192.0.2.9")
    host.write("/var/lib/nfs/etab", "/srv/my\\040data\t192.0.2.0/24(rw,sync)\n/srv/my\\040data\t(ro)\n")
    found = look(host)
    bind, array = found["filesystems"]
    assert (array["mount"], array["raid"], array["disks"], array["our_name"]) == ("/srv/my data", 1, nodes, "")
    assert (bind["is_bind"], array["is_bind"]) == (True, False)
    assert (array["spares"], array["is_degraded"]) == ([], False)
    [md] = Path("/sys/class/block").glob("*/md")
    for name, text in {"degraded": "1", f"dev-{nodes[1]}/state": "spare", f"dev-{nodes[1]}/slot": "none"}.items():
        host.write(md / name, f"{text}\n")
    assert [(each["spares"], each["is_degraded"]) for each in look(host)["filesystems"]] == [([nodes[1]], True)] * 2
    clients = {"192.0.2.0/24": ["rw", "sync"], "*": ["ro"]}
    assert found["exports"] == [{"path": "/srv/my data", "clients": clients, "our_name": ""}]
    [mount] = found["mounts"]
    assert (mount["address"], mount["folder"], mount["is_writable"]) == ("192.0.2.9", "/vol/x", False)


def test_a_volume_that_we_built_is_known_by_its_name(host, plug):
    node = plug("a", zeroed=False).node
    host.mount("/srv/big", f"/dev/{node}")
    host.write("/etc/systemd/system/srv-big.mount", f"{MARKER}volumes)\n")
    host.write("/var/lib/mountwright/volumes.json", json.dumps({"version": 1, "volumes": {"pool": {"fs_uuid": "u"}}}))
    Path("/dev/disk/by-uuid").mkdir()
    Path("/dev/disk/by-uuid/u").symlink_to(f"/dev/{node}")
    found = look(host)
    assert (found["has_run"], found["filesystems"][0]["our_name"]) == (True, "pool")


@pytest.mark.parametrize(
    ("path", "words"), [("/etc/sonic/sonic_version.yml", "SONiC switch"), ("/etc/os-release", "Mountwright supports")]
)
def test_a_switch_or_another_system_is_refused(host, network, path, words):
    host.write(path, "ID=rocky\n")
    assert words in host.refusal(survey.report, 0)


def test_a_frame_that_is_cut_short_anywhere_gives_no_error():
    heard = [neighbours.parse(FRAME[:length]) for length in range(len(FRAME))]
    assert {each and each["system"] for each in heard} == {None, MAC.hex(":"), "core"}


LISTENER = """
import json, runpy, socket, subprocess, sys, threading, time
for words in ("add name near type veth peer name far", "set near up", "set far up"):
    subprocess.run(["ip", "link", *words.split()], check=True)
def send():
    with socket.socket(socket.AF_PACKET, socket.SOCK_RAW) as wire:
        wire.bind(("far", 0))
        for _ in range(300):
            wire.send(bytes.fromhex(sys.argv[2]))
            time.sleep(0.05)
threading.Thread(target=send, daemon=True).start()
listen = runpy.run_path(sys.argv[1])["listen"]
print(json.dumps([listen(["near", "absent"], 15), listen(["far"], 0.2)]))
"""


def test_a_real_frame_is_heard_and_our_own_is_not():
    apart = ["unshare", "--map-root-user", "--net"]
    if subprocess.run([*apart, "ip", "link", "add", "type", "veth"], capture_output=True, check=False).returncode:
        pytest.skip("needs a network namespace with veth")
    words = [*apart, sys.executable, "-c", LISTENER, neighbours.__file__, FRAME.hex()]
    heard = json.loads(subprocess.run(words, capture_output=True, check=True, timeout=60).stdout)
    assert heard == [{"near": {"system": "core", "port": "Eth1/2/1"}}, {}]
