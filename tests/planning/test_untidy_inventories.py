"""Inventory folders as they look after a year: with copies, notes, outputs and settings in two places."""

import json
import os
import tarfile

import pytest
from typer.testing import CliRunner

import labs
from mountwright.cli import app
from mountwright.inventory import InventoryOptions

HOSTS = "[nfs_servers]\nstore\n[clients]\nspark-[01:02]\n"
RETIRED, ACTIVE = "lab_state: retired\n", "lab_state: active\n"


@pytest.fixture
def folder(tmp_path):
    folder = labs.write(tmp_path / "lab")
    (folder / "hosts.yml").unlink()
    (folder / "hosts.ini").write_text(HOSTS)
    return folder


def load(folder, files, *more_sources):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("ab") as file:
            file.write(text if isinstance(text, bytes) else text.encode())
    return InventoryOptions([str(folder), *more_sources]).plan()


def names_all(problems, *words):
    return any(all(word in each.message for word in words) for each in problems)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"host_vars/spark-01/a.yml": "a: 1\n"}, ["host_vars/spark-01.yml", "host_vars/spark-01/"]),
        ({"host_vars/spark-01.yaml": RETIRED}, ["spark-01.yaml", "spark-01.yml"]),
        ({"host_vars/spark-01.json": '{"lab_state": "retired"}'}, ["spark-01.json", "spark-01.yml"]),
        ({"host_vars/spark-01.yml.txt": RETIRED}, ["spark-01.yml.txt", "spark-01.yml "]),
        ({"host_vars/spark-01.yml.txt": RETIRED.encode("utf-16")}, ["spark-01.yml.txt"]),
        ({"group_vars/clients.YML": RETIRED}, ["clients.YML"]),
        ({"group_vars/all.yml": RETIRED}, ["group_vars/all.yml", "group_vars/all/"]),
        ({"group_vars/all/more.yaml.txt": RETIRED}, ["more.yaml.txt"]),
        ({"group_vars/all/new.yml": "lab_shares: {}\n"}, ["lab_shares", "all/new.yml", "all/lab.yml"]),
        ({"group_vars/all/lab_old.yml": "lab_networks: {}\n"}, ["lab_networks", "lab_old.yml", "all/lab.yml"]),
        ({"group_vars/clients/a.yml": RETIRED, "group_vars/clients/b/c": ACTIVE}, ["clients/a.yml", "clients/b/c"]),
        ({"hosts.ini.example": "[clients]\ndesk-09\n"}, ["hosts.ini.example", "hosts.ini "]),
        ({"hosts.ini.2025": HOSTS}, ["hosts.ini.2025", "hosts.ini "]),
        ({"hosts_old.ini": HOSTS + "spark-03\n"}, ["hosts_old.ini", "hosts.ini "]),
        ({"hosts - Copy (2).ini": HOSTS}, ["hosts - Copy (2).ini", "hosts.ini "]),
        ({"more.ini.txt": "[clients]\nspark-03\n"}, ["more.ini.txt", "hosts.ini"]),
        (
            {"hosts.ini": "[clients:vars]\nlab_state=retired\n", "x.yml": "clients: {vars: {lab_state: active}}"},
            ["lab_state", "hosts.ini", "x.yml"],
        ),
        ({"group_vars/all/README": "Ask Ada first.\n"}, ["all/README", "README.md"]),
        ({"more.yml": "clients:\n  hosts:\n    vars: {lab_state: retired}\n"}, ["takes this key for a host"]),
        ({"rooms.py": "#!/usr/bin/python3\nprint(rooms())\nif not executable: 1\n"}, ["cannot read", "rooms.py"]),
        ({"host_vars/spark-01.yml": "lab-state: retired\n"}, ["Did you mean lab_state?"]),
    ],
)
def test_settings_that_are_lost_are_an_error_that_names_both_files(folder, files, words):
    assert names_all(load(folder, files).problems.errors, *words)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"more.txt": "[clients]\nspark-03\n"}, ["more.txt", "hosts.ini"]),
        ({"hosts.txt": "spark-03\n"}, ["hosts.txt", "hosts.ini"]),
        ({"room.cfg": "clients:\n  hosts:\n    spark-03:\n"}, ["room.cfg", "hosts.ini"]),
        ({"host_vars/spark-01.ini": "lab_state=retired\n"}, ["spark-01.ini", "spark-01.yml"]),
        ({"host_vars/spark-01.yaml": "level: 5\n"}, ["spark-01.yaml", "spark-01.yml"]),
        ({"group_vars/all/conf.d/state.yml": RETIRED}, ["conf.d/state.yml"]),
        ({"room/host_vars/spark-01.yml": RETIRED}, ["room/host_vars", "lab/host_vars"]),
        ({"group_vars/all/lab.old.yml": ACTIVE}, ["lab.old.yml", "all/lab.yml"]),
        ({"2025/desks.ini": "[clients]\nspark-01\n"}, ["2025/desks.ini", "hosts.ini", "spark-02"]),
        ({"hosts.sample.ini": "[printers]\nlaser\n"}, ["hosts.sample.ini", "hosts.ini"]),
        ({"group_vars/all/a.yml": "mtu: 1\n", "group_vars/all/b.yml": "mtu: 2\n"}, ["mtu", "a.yml", "b.yml"]),
        ({"hosts.ini": "spark-01 lab_state=retired\n", "host_vars/spark-01.yml": ACTIVE}, ["hosts.ini", "01.yml"]),
        ({"hosts.ini": "[clients:vars]\nlab_state=retired\n", "group_vars/all/a.yml": ACTIVE}, ["hosts.ini", "a.yml"]),
        (
            {"hosts.ini": "[bin]\nspark-02\n", "group_vars/bin.yml": RETIRED, "group_vars/clients.yml": ACTIVE},
            ["bin.yml", "clients.yml"],
        ),
    ],
)
def test_settings_that_may_be_lost_are_a_warning_that_names_both_files(folder, files, words):
    problems = load(folder, files).problems
    assert (problems.errors, names_all(problems.warnings, *words)) == ([], True)


@pytest.mark.parametrize(
    "files",
    [
        {"group_vars/all/a.yml": RETIRED, "group_vars/clients.yml": ACTIVE, "host_vars/store.yml": ACTIVE},
        {"group_vars/clients.yml": RETIRED, "host_vars/spark-01.yml": ACTIVE, "host_vars/spark-02.yml": ACTIVE},
        {"group_vars/all/a.yml": ACTIVE, "group_vars/all/b.yml": ACTIVE},
        {
            "hosts.ini": "[a]\nspark-[01:02]\n[clients:children]\na\n",
            "group_vars/a.yml": ACTIVE,
            "group_vars/clients.yml": RETIRED,
        },
        {"hosts.ini.bak": HOSTS, "hosts.ini~": HOSTS, "group_vars/all/lab.yml.example": RETIRED},
        {"group_vars/all/README.md": RETIRED, "README.txt": HOSTS, "ansible.cfg": "[defaults]\nforks = 9\n"},
        {"README": "Lab\n===\n[clients]\ndesk\n", "LICENSE": "MIT\n", "shopping": "cables\ndisks\n"},
        {"Makefile": "all: check\n", "docs/makefile": "erase:\n\tmountwright apply -e lab_erase=$(DISK)\n"},
        {"apply.log": "lab_shares: wrong\n", "rack.png": b"\x89PNG\r\n\x1a\n\xff", "todo.txt": "Buy disks\n"},
        {"usage.csv": "\ufeffshare,user,name,state,used_bytes,quota_bytes\r\nwork,,,,1,2\r\n"},
        {"people.csv": "user,uid\nada,2001\n", "people.csv.uids": '{"version": 1, "uids": {}}'},
        {"tuesday.json": json.dumps({"format": "mountwright-bench", "version": 1}, indent=2)},
    ],
)
def test_what_loses_nothing_changes_nothing(folder, files):
    loaded = load(folder, files)
    assert (loaded.problems.errors, loaded.problems.warnings, loaded.plan) == ([], [], labs.plan())


def test_a_second_inventory_may_override_the_first_but_not_in_silence(folder, tmp_path):
    (tmp_path / "over.ini").write_text("spark-01 lab_state=active\n")
    problems = load(folder, {"hosts.ini": "spark-01 lab_state=retired\n"}, str(tmp_path / "over.ini")).problems
    assert (problems.errors, names_all(problems.warnings, "over.ini", "hosts.ini")) == ([], True)


def test_an_overridden_secret_is_named_and_not_shown(folder):
    files = {f"group_vars/all/{name}.yml": f"lab_minio_root_password: sesame-{name}\n" for name in "ab"}
    said = labs.said(load(folder, files).problems.errors)
    assert "lab_minio_root_password" in said
    assert "sesame" not in said


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"more.yml": "all:\n  vars:\n    ansible_user:\xa0admin\n"}, "no-break space"),
        ({"group_vars/clients.yml": "\xa0\xa0lab_state: retired\n"}, "no-break space"),
        ({"host_vars/spark-02.yml": "lab_nfs:\n  transport:\xa0rdma\n"}, "no-break space"),
        ({"hosts.ini": "spark-02\xa0lab_state=retired\n"}, "no-break space"),
        ({"more.YML": "clients:\n  hosts:\n"}, "in lower case"),
    ],
)
def test_what_cannot_be_seen_in_an_editor_is_named(folder, files, words):
    assert names_all(load(folder, files).problems.errors, words)


def test_an_image_in_the_folder_is_refused_without_being_parsed(folder):
    with tarfile.open(folder / "ceph.tar", "w") as image:
        image.add(folder / "hosts.ini", "etc/settings.ini")
    (error,) = InventoryOptions([str(folder)]).plan().problems.errors
    assert "all of the archive" in error.message


def test_a_link_that_leads_nowhere_is_an_error(folder):
    (folder / "group_vars/clients.yml").symlink_to("../moved/clients.yml")
    assert names_all(load(folder, {}).problems.errors, "group_vars/clients.yml", "moved/clients.yml")


@pytest.mark.parametrize("name", ["more", "room.inv", "more.yml"])
def test_a_broken_inventory_is_not_taken_for_a_note(folder, name):
    assert load(folder, {name: "clients:\n  spark-03:\n  spark-04:\n"}).problems.errors


@pytest.mark.parametrize("name", ["license-servers", "room.inv", "generated.out"])
def test_hosts_are_read_from_a_file_of_any_name(folder, name):
    assert "spark-03" in load(folder, {name: "[clients]\nspark-03 lab_state=retired\n"}).lab.group("clients")


@pytest.mark.slow
def test_ansible_playbook_is_told_what_to_leave_out(folder, tmp_path):
    files = {"a, b (1)": "x\n", "rooms": "cables\n", "site/rooms": "[room]\ndesk\n", "NOTES": "Lab\n"}
    load(folder, files)
    options = InventoryOptions([str(folder)])
    options.plan()
    environment = os.environ | options.environment()
    done = labs.command("ansible", "all", "--list-hosts", "-i", folder, cwd=tmp_path, env=environment)
    assert set(done.stdout.split()) & {"x", "Lab", "desk", "store"} == {"desk", "store"}


def test_only_an_inventory_script_is_run(folder, tmp_path):
    scripts = {
        "deploy.sh": f"touch {tmp_path}/ran; echo mountwright apply",
        "rooms.sh": """echo '{"room": ["desk"]}'""",
    }
    for name, line in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{line}\n")
        (folder / name).chmod(0o755)
    assert load(folder, {}).lab.group("room") == ["desk"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
def test_our_outputs_break_neither_the_command_nor_the_playbook(folder, tmp_path):
    def run(*words):
        done = CliRunner().invoke(app, [*map(str, words), "-i", str(folder)])
        assert done.exit_code == 0, done.output
        return done.stdout

    load(
        folder,
        {"group_vars/all/lab.yml": "lab_monitoring: {scrapers: [192.0.2.200, 198.51.100.200]}\n"},
    )
    expected = run("plan", "--json")
    (tmp_path / "key.pub").write_text(f"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI{'A' * 43}\n")
    run("plan", "--html", folder / "report.html")
    run("monitoring", folder)
    run("cloud-init", "spark-01", "-o", folder / "seed", "-u", "admin", "--admin-key", tmp_path / "key.pub")
    printed = {
        "plan.json": expected,
        "plan": run("plan"),
        "checked": run("check", "--json"),
        "claims.yaml": run("export", "kubernetes"),
        "claims.json": run("export", "kubernetes", "--json"),
        "health.sh": run("export", "slurm", "--only", "health-check"),
        "train.sbatch": run("export", "slurm", "--only", "job"),
        "usage.csv": "\ufeffshare,user,name,state,used_bytes,quota_bytes\r\nwork,,,,1,2\r\n",
        "README": "Lab\nAsk Ada first.\n",
        "Makefile": "check:\n\tmountwright check -i .\n",
    }
    load(folder, printed)
    # From another folder, where the checkout's ansible.cfg does not help.
    done = labs.command("mountwright", "plan", "--json", "-i", folder, cwd=tmp_path)
    assert (done.stdout, done.stderr) == (expected, "")
    done = labs.command("ansible-playbook", "-i", folder, labs.ROOT / "playbooks/inventory.yml", cwd=tmp_path)
    assert (done.returncode, "ok=1" in done.stdout) == (0, True), done.stdout


@pytest.mark.parametrize("written", ["05000", "5_000", "5.000", "5000.0", "0x1388", "'{{ gid }}'"])
def test_a_number_is_read_as_written(folder, written):
    settings = f"gid: 05000\nlab_people:\n  groups:\n    vision: {written}\n"
    assert load(folder, {"group_vars/all/people.yml": settings}).plan["groups"] == {"vision": 5000}


def test_names_slots_modes_and_owners_are_read_as_written(tmp_path):
    folder = labs.write(tmp_path, {"lab_shares": None, "groups/archive_servers": ["store"], "lab_archive/network": "a"})
    path = folder / "group_vars/all/lab.yml"
    path.write_text(path.read_text().replace("lab_shares: null\n", "").replace("vlan: 101", "vlan: 0101"))
    share = "{server: store, volume: pool, mount: /shared/x, group: 05000, mode: 0750}"
    files = {
        "group_vars/all/lab.yml": f"lab_shares: {{3.10: {share}}}\n",
        "host_vars/store.yml": "lab_drives: {010: /dev/disk/by-id/ata-X}\n",
    }
    store = load(folder, files).plan["hosts"]["store"]
    (served,) = store["folders"]
    assert [served[key] for key in ("path", "group", "mode")] == ["/srv/pool/3.10", "5000", "0750"]
    assert (store["links"][0]["vlan"], list(store["drives"])) == (101, ["drive-10"])


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"group_vars/all/a.yml": "lab_people:\n  groups:\n    vision: 50:00\n"}, '"50:00"'),
        ({"host_vars/store.yml": "lab_nfs_server: {threads: 1.000}\n"}, '"1.000"'),
        ({"host_vars/store.yml": "lab_nfs: {version: 4.10}\n"}, '"4.10"'),
        ({"group_vars/nfs_servers.yml": "lab_data: {drains: {off: {}}}\n"}, "in quotes"),
        ({"more.yml": "clients: {hosts: {0101: }}\n"}, "in quotes"),
    ],
)
def test_what_yaml_would_change_is_refused(folder, files, words):
    assert names_all(load(folder, files).problems.errors, words)


@pytest.mark.parametrize(
    "hosts", ["d[1:99999999999]", "d[1:999]-[1:999]-[1:999]", "[a:z][a:z][a:z]d", "d[99999999:1:-1]"]
)
@pytest.mark.parametrize("file", [("more.ini", "[clients]\n%s\n"), ("more.yml", "clients: {hosts: {'%s': }}\n")])
def test_a_range_past_the_limit_is_refused_without_being_spelt_out(folder, hosts, file):
    name, text = file
    assert names_all(load(folder, {name: text % hosts}).problems.errors, "limit of 4096", hosts)


def test_a_wide_range_with_a_wide_step_is_fine(folder):
    assert len(load(folder, {"more.ini": "[room]\nd[1:90000:30000]\n"}).lab.group("room")) == 3


def test_a_key_may_override_one_that_was_merged_in(folder):
    (folder / "host_vars/spark-01.yml").write_text(
        "usual: &usual {interface: eth1, network: b}\nlab_links: [{<<: *usual, network: a}]\n"
    )
    assert load(folder, {}).plan["hosts"]["spark-01"]["links"][0]["network"] == "a"
    twice = {"host_vars/spark-01.yml": "other: {<<: *usual, network: a, network: b}\n"}
    assert names_all(load(folder, twice).problems.errors, "duplicate mapping key 'network'")
