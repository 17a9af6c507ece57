"""Every storage system is in every list. docs/contributing.md shows how to add one."""

import re
from typing import get_args

import jinja2
import pytest
import yaml

from ansible_collections.mountwright.storage.plugins.filter import hosts as host_filters
from ansible_collections.mountwright.storage.plugins.filter import systems as system_filters
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan import systems as keys
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.shares import ShareType
from ansible_collections.mountwright.storage.plugins.module_utils.verify.systems import SYSTEMS as ON_HOSTS
from ansible_collections.mountwright.storage.plugins.plugin_utils.ground.system import Part, System, Variables
from ansible_collections.mountwright.storage.plugins.plugin_utils.planner.storage import plan_storage
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems import SYSTEMS
from labs import ROOT, lab, planned
from mountwright.twin.systems import SYSTEMS as IN_TWIN

PLUGINS = ROOT / "collections/ansible_collections/mountwright/storage/plugins"
# A system exists as soon as it has a folder on either side.
NAMES = sorted({path.parent.name for path in PLUGINS.glob("*_utils/systems/*/*.py")})
MOUNTED = {system.name for system in SYSTEMS if system.shares}
LISTS = {"controller": SYSTEMS, "hosts": ON_HOSTS, "twin": IN_TWIN}


def plays(path):
    for play in yaml.safe_load(path.read_text()):
        if imported := play.get("ansible.builtin.import_playbook"):
            yield from plays(path.parent / imported)
        else:
            yield play


@pytest.mark.parametrize("name", LISTS)
def test_the_list_has_every_system_once(name):
    assert sorted(system.name for system in LISTS[name]) == NAMES


@pytest.mark.parametrize("name", NAMES)
def test_site_yml_runs_the_role_of_its_servers(name):
    roles = set()
    for play in plays(ROOT / "playbooks/site.yml"):
        roles |= {entry["role"] for entry in play.get("roles", ())}
        for task in play.get("tasks", ()):
            role = task.get("ansible.builtin.include_role") or task.get("ansible.builtin.import_role")
            if role and "tasks_from" not in role:
                roles.add(role["name"])
    assert roles & {f"mountwright.storage.{name}", f"mountwright.storage.{name}_server"}


@pytest.mark.parametrize("system", SYSTEMS, ids=lambda system: system.name)
def test_every_variable_is_in_the_reference(system):
    reference = (ROOT / "docs/inventory.md").read_text()
    variables = [*system.variables.of_lab, *system.variables.of_hosts, *system.variables.secrets]
    assert [name for name in variables if not re.search(rf"\b{name}\b", reference)] == []


def guarded_by(part, tag):
    """Whether the part's play has hosts in a run with this one tag."""
    *_, play = plays(ROOT / f"playbooks/parts/{part}.yml")
    templates = jinja2.Environment()
    for module in (host_filters, system_filters):
        templates.filters |= {f"mountwright.storage.{n}": each for n, each in module.FilterModule().filters().items()}
    run = {"groups": {"mountwright_on": ["n-1"]}, "ansible_run_tags": [tag], "ansible_skip_tags": []}
    return templates.from_string(play["hosts"]).render(run) != "!all"


def test_a_run_with_a_systems_tag_is_judged_first():
    tagged = set(NAMES) - {"nfs"}  # whose tags are `volumes`, `shares` and `mounts`
    assert {name for name in NAMES if guarded_by("stores", name)} == tagged
    assert {name for name in NAMES if guarded_by("changes", name)} == tagged & MOUNTED


def test_hosts_are_given_the_clusters_of_a_plan_or_those_named_one_by_one():
    absent = {name: {} for name in keys.ClustersForHosts.__annotations__}
    given = system_filters.clusters_for_hosts({"minio": {"port": 1}, "hosts": {}}, minio={}, beegfs={"tls": True})
    assert given == absent | {"minio": {"port": 1}, "beegfs": {"tls": True}}


@pytest.mark.parametrize("part", ["clients", "retire"])
def test_each_type_of_share_is_mounted_and_taken_away(part):
    roles = set(re.findall(r"(?:role|name): (\S+)", (ROOT / f"playbooks/parts/{part}.yml").read_text()))
    assert {f"mountwright.storage.{name}_client" for name in MOUNTED} <= roles


def test_an_entry_alone_gives_a_system_its_servers_and_drives():
    grounds = []

    def plan(_lab, ground, _problems):
        grounds.append(ground)
        return Part()

    new = System(
        name="new",
        title="New",
        groups=("new_servers",),
        disks="drives",
        variables=Variables(),
        reference=(),
        plan=plan,
        tables=lambda _plan: [],
        usable_bytes=lambda _plan: [],
    )
    parsed, _, problems = planned(lab({"groups/new_servers": ["n-7"], "n-7/lab_drives": ["/dev/disk/by-id/ata-X"]}))
    host = plan_storage(parsed, [*SYSTEMS, new], [], problems).hosts["n-7"]
    assert (problems.errors, host["is_server"], list(host["drives"])) == ([], True, ["drive-1"])
    assert [(each.drives["n-7"], each.shares) for each in grounds] == [(host["drives"], [])]


def test_each_type_of_share_has_one_system_that_plans_it_and_reads_its_mounts():
    types = sorted(get_args(ShareType))
    assert sorted(system.shares.type for system in SYSTEMS if system.shares) == types
    assert sorted(system.transports.mount_type or system.name for system in ON_HOSTS if system.transports) == types


def test_a_planner_can_set_every_key_that_the_plan_has():
    assert list(keys.SomeClusters.__annotations__) == list(keys.no_clusters())
    assert list(keys.SomeDuties.__annotations__) == list(keys.no_duties())
