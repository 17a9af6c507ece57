"""The job that drills run, and how they judge what it wrote. The drills themselves need a twin."""

import os
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
import testinfra

from archive_servers import Shelves, eventually
from labs import ROOT
from mountwright.drills import workload, writer
from mountwright.drills.drill import Drill
from mountwright.drills.workload import ArchiveWriter, DrillFailed
from mountwright.inventory import InventoryOptions
from mountwright.labdata.archive.client import Archive
from mountwright.labdata.failures import Failure
from mountwright.twin.shrink import shrink


@pytest.fixture
def write(monkeypatch):
    def run(place, ledger, files):
        with monkeypatch.context() as patch:
            patch.setattr(writer, "_MOST_ATTEMPTS", files)
            patch.setattr(writer, "time", SimpleNamespace(sleep=lambda _: None))
            writer.write(place, ledger)

    return run


def test_the_audit_names_what_was_acknowledged_and_is_lost_or_changed(tmp_path, write):
    (place := tmp_path / "share").mkdir()
    write(str(place), ledger := tmp_path / "ledger", 3)
    write(str(tmp_path / "absent"), ledger, 1)
    with ledger.open("a") as torn:
        torn.write('["acknowledged", "')
    assert writer.audit(str(place), ledger) == {"files": 3, "damaged": [], "errors": 1}
    lost, changed, _ = place.iterdir()
    lost.unlink()
    changed.write_bytes(b"other")
    said = {each.partition(":")[0] for each in writer.audit(str(place), ledger)["damaged"]}
    assert said == {f"{lost.name} is lost", f"{changed.name} has other contents"}


def test_waiting_for_health_ends_with_the_last_reason():
    down = {"exit": 1, "failures": [{"host": "bee-1", "message": "target 101 is offline"}]}
    answers = [{}, down, {"exit": 0}, down]
    drill = Drill(SimpleNamespace(mountwright=lambda _verb: answers.pop(0)))
    drill.await_health()
    with pytest.raises(DrillFailed, match="bee-1: target 101 is offline"):
        drill.await_health(seconds=-1)


def test_the_twin_of_the_drills_archive_keeps_its_writer_and_has_a_spare_disk():
    planned = InventoryOptions([str(ROOT / "molecule/drills/shelves")]).plan()
    blueprint = shrink(planned.lab, planned.plan, True, ["debian-13"])
    blueprint.add_spare_disks()
    assert blueprint.inventory["vars"]["lab_archive"]["writers"] == ["desk-3"]
    assert [len(guest.disks) for guest in blueprint.guests] == [3, 4, 0]


def is_ready():
    try:
        return list(Archive.configured().listing("none")) == []
    except Failure:
        return False


@pytest.mark.package
def test_what_a_dead_disk_took_from_the_archive_is_named_and_put_again(monkeypatch, write):
    """With the real service and command. This machine stands in for the twin's client."""
    with tempfile.TemporaryDirectory() as home:  # short enough for a socket's name
        shelves = Shelves(Path(home))
        settings = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        settings |= {f"LABDATA_ARCHIVE_{use.upper()}_KEY_FILE": f"{home}/{use}.key" for use in ("read", "write")}
        for name, value in (settings | {"LABDATA_ARCHIVE": shelves.servers["a"]}).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(workload, "_HOME", home)
        job = ArchiveWriter(SimpleNamespace(host=lambda _name: testinfra.get_host("local://")), "desk-3")
        try:
            for name in "ba":
                shelves.start(name)
            eventually(is_ready)
            monkeypatch.setenv("HOME", home)  # not before, or nginx would be downloaded again
            write(job.place, ledger := Path(home, job.name), 2)
            disk = next(each for each in shelves.disks if shelves.names_on(each))
            held = {name.removeprefix(f"{job.folder}/") for name in shelves.names_on(disk)}
            assert len(job.acknowledged()) == 2 and held <= job.acknowledged()
            (disk / "mounted").unlink()
            (disk / "archive").rename(disk / "dead")
            assert job.lost() == held
            assert {each.split()[0] for each in writer.audit(job.place, ledger)["damaged"]} == held
            for name in held:
                job.put_again(name)
            assert (job.lost(), writer.audit(job.place, ledger)) == (set(), {"files": 2, "damaged": [], "errors": 0})
        finally:
            for name in list(shelves.running):
                shelves.kill(name)
