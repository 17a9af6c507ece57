import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.systems.archive.places import CATALOGUE, WRITER
from mountwright.drills.drill import GONE
from mountwright.drills.workload import ArchiveWriter, Workload, wait_for
from mountwright.twin.blueprint import disk_path


@pytest.fixture
def archive(drill):
    if not drill.plan["archive"]:
        pytest.skip("The lab has no archive.")
    if not drill.plan["archive"]["writers"]:
        pytest.skip("No client may write to the archive.")
    return drill.plan["archive"]


@pytest.fixture
def writer(twin, archive):
    return ArchiveWriter(twin, min(archive["writers"], key=lambda name: name in archive["servers"]))


def test_a_dead_disk(twin, drill, archive, writer):
    """An archive disk dies and is replaced."""
    host = list(archive["servers"])[-1]
    drive = next(iter(drill.plan["hosts"][host]["drives"].values()))
    work = Workload(twin, [writer])

    def files_on(server, mount):
        return set(twin.host(server).run("ls %s", f"{mount}/archive/files/{writer.folder}").stdout.split())

    wait_for(lambda: len(files_on(host, drive["mount"]) & writer.acknowledged()) >= 2, "two files on the disk", 900)
    held = files_on(host, drive["mount"]) & writer.acknowledged()
    twin.pull_disk(host, drive["device"])
    if archive["drives"] > 1:
        work.require_progress()
        drill.shown.append("writes went on without the disk")
    drill.verify_names(**{host: f"^drive {drive['slot']}:"})

    lost = writer.lost()
    drives = [(name, each) for name in archive["servers"] for each in drill.plan["hosts"][name]["drives"].values()]
    elsewhere = {file for name, each in drives if each is not drive for file in files_on(name, each["mount"])}
    assert held <= lost, f"`labdata archive lost` left out {sorted(held - lost)}."
    assert not lost & elsewhere, f"`labdata archive lost` lists {sorted(lost & elsewhere)}, which are on other disks."

    # It must also boot without that disk.
    twin.pull_the_plug(host)
    twin.switch_on(host)
    drill.await_boot(host)
    work.restart_on(host)
    new = disk_path(next(serial for serial in twin.blueprint.guest(host).disks if serial.startswith("sparedrive")))
    drill.swap_in_inventory(host, drive["device"], new)
    drill.run("apply", f"--erase={new}")
    work.require_progress()
    assert writer.lost() == lost, "The new disk changed the list of lost files."
    for name in lost:
        writer.put_again(name)
    assert not writer.lost(), "Files that were put again are still listed as lost."
    drill.shown += [f"`labdata archive lost` named the disk's {len(lost)} files, which were put again", work.audit()]


def test_a_power_cut(twin, drill, archive, writer):
    """The server with the archive's catalogue loses power in the middle of writes."""
    host, work = archive["catalogue"], Workload(twin, [writer])
    twin.pull_the_plug(host)
    drill.verify_names(**{writer.host: "does not answer"} | {host: GONE})
    twin.switch_on(host)
    drill.await_boot(host)
    work.restart_on(host)
    work.require_progress()
    drill.run("verify")
    drill.shown += ["all came back by itself", work.audit()]


def test_a_lost_catalogue(twin, drill, archive, writer):
    """The archive's catalogue is lost."""
    host, work = archive["catalogue"], Workload(twin, [writer])
    twin.host(host).check_output("sh -ec %s", f"systemctl stop {WRITER}; rm -r {CATALOGUE.parent}")
    drill.verify_names(**{host: "^archive service:"})
    drill.run("apply", f"--limit={host}", "--tags=archive")
    work.require_progress()
    drill.run("verify")
    drill.shown += ["apply started the service, which read the catalogue from the disks", work.audit()]
