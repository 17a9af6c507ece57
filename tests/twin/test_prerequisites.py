"""What a rehearsal says of a machine that cannot hold its twin."""

import getpass
import json
import os
from pathlib import Path

import pytest
from typer.testing import CliRunner

import labs
from mountwright.cli import app
from mountwright.twin import images, machines, prerequisites, tools
from mountwright.twin.architectures import BOARDS, NATIVE
from mountwright.twin.blueprint import Blueprint, Guest, StandIn
from mountwright.twin.tools import ProgramFailed, TwinError

FOREIGN = next(name for name in BOARDS if name != NATIVE)
COMMUNITY = StandIn(name="core", os="community", platform={}, platform_name="x", buffers=False, cables=[])


@pytest.fixture
def machine(fs, monkeypatch):
    """An ordinary user's, with all that a twin needs."""
    fs.set_disk_usage(50 * 2**30)
    for path, text in {
        "/proc/meminfo": "MemAvailable:    8000000 kB\n",
        "/proc/cpuinfo": "flags : fpu\n",
        "/sys/fs/cgroup/cgroup.controllers": "cpu",
        "/etc/subuid": "ada:100000:65536\n",
        "/etc/subgid": "1000:100000:65536\n",
    }.items():
        fs.create_file(path, contents=text)
    for program in tools.PACKAGE_OF:
        fs.create_file(f"/usr/sbin/{program}", st_mode=0o100755)
    monkeypatch.setattr(getpass, "getuser", lambda: "ada")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    return fs


def causes(machines=False, switches=(), **guest):
    guests = [Guest(**{"name": "store", "image": "debian-13", **guest})]
    try:
        prerequisites.check(Blueprint(machines=machines, guests=guests, switches=switches, inventory={}, left_out=[]))
    except TwinError as error:
        return str(error)
    return ""


def test_a_fit_machine_passes(machine):
    assert causes() == causes(machines=True, image=f"debian-13-{FOREIGN}", tpm=True) == ""


def test_cgroups_v1_stop_only_containers_without_root(machine, monkeypatch):
    Path("/sys/fs/cgroup/cgroup.controllers").unlink()
    assert "cgroups v1" in causes() and "as root" in causes()
    assert "cgroups v1" in causes(machines=True, switches=[COMMUNITY])
    assert causes(machines=True) == ""
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert causes() == ""


def test_every_lack_is_named_at_once_with_its_fix(machine):
    Path("/etc/subgid").write_text("bob:100000:65536\n")
    for program in ("swtpm", BOARDS[FOREIGN].qemu):
        Path("/usr/sbin", program).unlink()
    machine.set_disk_usage(2**30)
    lines = causes(machines=True, image=f"debian-12-{FOREIGN}", tpm=True, memory_mib=9000).splitlines()
    fixes = [f"install {tools.PACKAGE_OF[BOARDS[FOREIGN].qemu]} swtpm", "--add-subuids", "XDG_CACHE_HOME", "of memory"]
    assert [fix in line for fix, line in zip(fixes, lines, strict=True)] == [True] * 4


@pytest.mark.parametrize(("has_kvm", "needed"), [(True, ""), (False, "need 8536 MiB")])
def test_an_emulated_guest_also_needs_memory_for_its_translated_code(machine, monkeypatch, has_kvm, needed):
    monkeypatch.setattr(machines, "kvm_works", lambda: has_kvm)
    said = causes(machines=True, memory_mib=7000)
    assert needed in said and bool(said) == bool(needed)


def test_containers_cannot_be_foreign(machine):
    assert "Add --machines" in causes(image=f"debian-13-{FOREIGN}")
    assert causes(image=f"debian-13-{NATIVE}") == ""


def test_a_foreign_guest_is_emulated_on_its_own_board(monkeypatch):
    monkeypatch.setattr(machines, "kvm_works", lambda: True)
    foreign, native = (
        machines._command(Guest(name="a", image=image), Path("image"), "22", "")
        for image in (f"debian-13-{FOREIGN}", "debian-13")
    )
    assert (foreign[0], "kvm" in foreign) == (BOARDS[FOREIGN].qemu, False)
    assert (native[0], "kvm" in native) == (BOARDS[NATIVE].qemu, True)


def test_a_failed_image_build_leads_with_its_errors_and_keeps_the_rest(tmp_path, monkeypatch):
    said = "I: unpacking\n" * 200 + "E: Unable to locate package nfs-common\n" + "I: cleaning up\n" * 50

    def fail(*_):
        raise ProgramFailed("mmdebstrap", said)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(prerequisites, "check", lambda _: None)
    monkeypatch.setattr(images, "require", lambda _: None)
    monkeypatch.setattr(images, "_root_archive", fail)
    words = ["rehearse", "--machines", f"--inventory={labs.ROOT}/inventories/demo"]
    report = json.loads(CliRunner().invoke(app, [*words, "--json"]).stdout)
    assert Path(report["log"]).read_text() == said
    shown = CliRunner().invoke(app, words)
    assert shown.exit_code == 1
    assert shown.stdout.splitlines()[:3] == ["The rehearsal failed.", "mmdebstrap failed:", said.splitlines()[200]]
