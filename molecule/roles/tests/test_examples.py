"""In the order of site.yml, since each example needs what those before it built."""

import pytest


def test_preflight_changes_nothing(run_example):
    assert run_example("preflight").changes == []


def test_sonic_switch(twin, build_alone):
    build_alone("sonic_switch", **twin.blueprint.consent)


@pytest.mark.parametrize("role", ["storage_links", "roce"])
def test_links(build_alone, role):
    build_alone(role)


def test_volumes(twin, build_alone):
    build_alone("volumes", pool_disks=twin.mountwright("plan")["hosts"]["store-1"]["volumes"]["pool"]["disks"])


@pytest.mark.parametrize(
    "role",
    ["nfs_hardening", "people", "share_folders", "nfs_server", "nfs_client", "model_library", "labdata", "bench"],
)
def test_nfs(build_alone, role):
    build_alone(role)


def test_written_out_arguments_built_what_the_inventory_plans(twin):
    result = twin.mountwright("apply", "--check", "--tags=switches,links,people,shares,mounts")
    assert (result["exit"], result["changes"]) == (0, [])


def test_site_adds_the_drives(twin):
    assert twin.mountwright("apply", "--tags=volumes")["exit"] == 0


@pytest.mark.parametrize("role", ["archive", "minio_server", "minio_contents", "minio_client", "monitoring"])
def test_services(build_alone, role):
    build_alone(role)


def test_rejoin(twin, build_alone):
    twin.host("desk-2").check_output("hostnamectl hostname spark-1a2b")
    build_alone("rejoin")


def test_verify_passes_once_labdata_knows_of_the_services(twin, run_example):
    assert twin.mountwright("apply", "--tags=labdata")["exit"] == 0
    assert {check["status"] for check in run_example("verify").checks} - {"warning", "unchecked"} == {"ok"}
    assert twin.mountwright("apply", "--check")["changes"] == []


def test_snapshots(twin, build_alone, eventually):
    """Last, since the inventory asks for none."""
    build_alone("snapshots")
    eventually(lambda: twin.host("store-1").check_output("mountwright-snapshots list").startswith("models\t"), 120)
