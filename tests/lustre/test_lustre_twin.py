"""What a twin makes of a lab with Lustre."""

import re

import pytest

import labs
from fake_lustre_server import LUSTRE
from mountwright.twin import images
from mountwright.twin.shrink import shrink
from mountwright.twin.tools import TwinError
from stand_in_lustre_client import CAMPUS, debs

KERNEL = "6.12.117+deb13-amd64"
NAMES = ["lustre-server-utils", "lustre-client-utils"]
NAMES += [f"{each}-modules-{KERNEL}" for each in ("lustre-server", "lustre-client", "zfs")]


@pytest.fixture
def twin(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "run", lambda _: f"libyaml-0-2 (>= 0.2), zfs-modules-{KERNEL}, lustre-client-modules")
    monkeypatch.setattr("mountwright.twin.systems.lustre.NATIVE", "amd64")

    def make(names, machines=True, changes=LUSTRE):
        for file in debs(*names):
            (tmp_path / file).touch()
        lab, plan, _ = labs.planned(labs.lab(changes | {"lab_lustre/packages": str(tmp_path)}))
        return shrink(lab, plan, machines, ["debian-13"])

    return make


def test_servers_and_clients_share_one_image_and_install_the_packages_themselves(twin):
    guests = [guest for guest in twin(NAMES).guests if guest.additions.kernel]
    assert {"mds", "spark-01"} < {guest.name for guest in guests}
    assert all(guest.additions == guests[0].additions for guest in guests)
    found = guests[0].additions
    assert (found.kernel, found.packages, found.files) == (
        f"linux-image-{KERNEL}",
        ["libyaml-0-2", "zfsutils-linux"],
        [],
    )


def test_guests_drop_only_drivers_that_no_twin_uses(twin):
    (unit,) = twin(NAMES).guest("mds").services.values()
    assert "drivers/gpu" in unit and not re.search(r"nvme|virtio|infiniband|drivers/(md|char|net)\b(?!/)", unit)


def test_the_twins_own_lab_plans_with_two_object_targets(twin):
    blueprint = twin(NAMES)
    inventory = blueprint.inventory
    groups = {name: list(group["hosts"]) for name, group in inventory["children"].items()}
    _, plan, problems = labs.planned({"groups": groups, **inventory["vars"], **inventory["hosts"]})
    assert problems.errors == []
    targets = plan["lustre"]["file_system"]["targets"]
    assert [each["name"] for each in targets] == ["MGS", "lab-MDT0000", "lab-OST0000", "lab-OST0001"]
    assert all(blueprint.guest(each["host"]).disks for each in targets)


def test_a_folder_without_ready_built_modules_is_explained(twin):
    with pytest.raises(TwinError, match="builds no module"):
        twin(NAMES[:-1])


@pytest.mark.parametrize(("machines", "changes"), [(False, LUSTRE), (True, CAMPUS)])
def test_containers_and_others_servers_leave_it_out(twin, machines, changes):
    blueprint = twin([], machines, changes)
    assert "Lustre" in blueprint.left_out and "lab_lustre" not in blueprint.inventory["vars"]
