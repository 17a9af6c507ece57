import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.host import packages
from ansible_collections.mountwright.storage.plugins.module_utils.people.converge import check, converge
from ansible_collections.mountwright.storage.plugins.module_utils.people.subordinate_ids import BLOCK, FIRST, Blocks

DESKTOP = {"admits": True, "logins": True, "home": None, "links": {}, "folders": []}
SHARED_HOMES = DESKTOP | {"home": "/shared/people"}
RETIRED = DESKTOP | {"admits": False, "logins": False}
ADMINS, ADAS = "admin:100000:65536", f"ada:{FIRST + 20001 * BLOCK}:65536"
STORAGE = Path("/etc/containers/storage.conf")


def person(runtimes=None, user="ada", uid=20001, state="active"):
    listed = {"user": user, "uid": uid, "name": "", "groups": [], "state": state, "ssh_keys": []}
    return listed if runtimes is None else listed | {"containers": runtimes.split()}


def apply(run, people, place=DESKTOP, part="all"):
    converge(run, people, {}, place, {}, None, False, part)


def warnings(people, place=DESKTOP):
    apply(run := Run(), people, place)
    return " ".join(run.warnings)


def lines(name):
    return Path("/etc", name).read_text().splitlines()


def add_to_docker_by_hand(host):
    host.write("/etc/group", Path("/etc/group").read_text().replace("988:admin", "988:admin,ada"))


@pytest.fixture
def bare(host, monkeypatch):
    # pyfakefs would hand it a number that belongs to a real file.
    monkeypatch.setattr("fcntl.lockf", lambda *_: None)
    host.write("/etc/passwd", "admin:x:1000:1000::/home/admin:/bin/sh\n")
    for name in ("shadow", "group", "gshadow"):
        host.write(f"/etc/{name}")
    os.makedirs("/etc/skel")
    os.makedirs("/var/cache")
    return host


@pytest.fixture
def desktop(bare):
    bare.write("/etc/group", "docker:x:988:admin\n")
    bare.write("/etc/gshadow", "docker:!::admin\n")
    for name in ("subuid", "subgid"):
        bare.write(f"/etc/{name}", f"{ADMINS}\n")
    for program in ("podman", "crun", "newuidmap"):
        bare.answer(program, "")
    return bare


@pytest.mark.parametrize(
    ("people", "place"),
    [
        ([person()], DESKTOP),
        ([person("")], DESKTOP),
        ([person("docker podman", state="left")], DESKTOP),
        ([], DESKTOP),
        ([person("docker podman")], RETIRED),
    ],
)
def test_grants_are_given_and_taken_away(desktop, people, place):
    desktop.converge(apply, [person("docker podman")])
    assert (lines("group")[0], lines("gshadow")[0]) == ("docker:x:988:admin,ada", "docker:!::admin,ada")
    assert lines("subuid") == lines("subgid") == [ADMINS, ADAS]
    assert check(people, {}, place)[0] == "fault"
    changes = desktop.converge(apply, people, place)
    assert {"take Docker away from ada", "take rootless Podman away from ada"} <= set(changes)
    assert (lines("group")[0], lines("gshadow")[0]) == ("docker:x:988:admin", "docker:!::admin")
    assert lines("subuid") == lines("subgid") == [ADMINS]


def test_a_clash_does_not_hold_up_taking_a_grant_away(desktop):
    apply(Run(), [person("docker")])
    with pytest.raises(Fault, match="its own account admin"):
        apply(Run(), [person(), person(user="admin", uid=20002)])
    assert lines("group")[0] == "docker:x:988:admin"


def test_a_server_gives_nothing(desktop):
    apply(Run(), [person("docker podman")], DESKTOP | {"logins": False})
    assert (lines("group")[0], lines("subuid")) == ("docker:x:988:admin", [ADMINS])


@pytest.mark.parametrize("was_once_granted", [False, True])
def test_a_member_added_by_hand_is_named_and_stays_until_their_cell_speaks(desktop, was_once_granted):
    apply(Run(), [person("docker" if was_once_granted else None)])
    apply(Run(), [person()])
    add_to_docker_by_hand(desktop)
    assert "the roster does not give it to ada" in warnings([person()])
    assert desktop.converge(apply, [person("")]) == ["take Docker away from ada"]


def test_a_process_that_still_has_the_group_is_named_and_goes_on(desktop):
    apply(Run(), [person("docker")])
    shell = desktop.process("tmux", 20001)
    desktop.write(shell / "status", (shell / "status").read_text() + "Groups:\t988 20001\n")
    desktop.process("train", 20001)
    assert warnings([person("docker")]) == ""
    assert f"can use it from tmux (PID {shell.name}). " in warnings([person()])


def test_a_block_never_moves_and_goes_to_nobody_else(desktop):
    rival = person("podman", "bo", 20001 + 32767)
    apply(Run(), [person("podman")])
    apply(Run(), [person(), rival])
    apply(Run(), [rival, person("podman")])
    assert lines("subuid") == [ADMINS, f"bo:{FIRST + 20002 * BLOCK}:65536", ADAS]


def test_a_range_given_by_hand_stays_and_is_named_if_it_covers_someone(desktop):
    for name in ("subuid", "subgid"):
        desktop.write(f"/etc/{name}", "ada:165536:65536\n")
    assert "lets them act as bo" in warnings([person("podman"), person(user="bo", uid=200000)])
    apply(Run(), [person("")])
    assert lines("subuid") == ["ada:165536:65536"]


@given(st.lists(st.integers(1000, 2**31 - 1), max_size=50), st.integers(0, 2**32 - 2), st.integers(1, 10**6))
def test_blocks_touch_no_uid_no_other_range_and_not_each_other(uids, start, count):
    blocks = Blocks([range(start, start + count)])
    firsts = [blocks.take_for(uid) for uid in [*uids, *uids, start // BLOCK - 1]]
    assert len(set(firsts)) == len(firsts)
    for first in firsts:
        assert first >= 2**31 and first % BLOCK == 0 and first + BLOCK < 2**32
        assert first + BLOCK <= start or first >= start + count


def test_a_host_without_free_ids_says_so():
    with pytest.raises(Fault, match="Shorten the ranges"):
        Blocks([range(2**32)]).take_for(20001)


def test_podman_is_installed_and_a_missing_docker_is_named(bare, machines):
    machines.replace(
        packages.install, lambda *_, **__: [bare.answer(each, "") for each in ("podman", "crun", "newuidmap")]
    )
    assert "install rootless Podman" in bare.converge(apply, [person("docker podman")])
    assert lines("subgid") == [ADAS]
    assert "Docker is not installed" in warnings([person("docker podman")])


def test_images_stay_off_homes_on_a_share(desktop):
    desktop.converge(apply, [person()], SHARED_HOMES)
    assert '"/var/cache/mountwright/$USER/containers"' in STORAGE.read_text()
    assert f"remove {STORAGE}" in desktop.converge(apply, [person()], RETIRED)
    desktop.write(STORAGE, "[storage]\n# rootless_storage_path = \n")
    assert "Add this to its [storage]" in warnings([person()], SHARED_HOMES)
    desktop.write(STORAGE, '[storage]\nrootless_storage_path = "/scratch/$USER"\n')
    assert warnings([person()], SHARED_HOMES) == ""


def test_docker_rests_while_a_reservation_turns_its_holder_away(desktop):
    people, reserved = [person("docker podman") | {"groups": []}], DESKTOP | {"reserved_for": ["vision"]}
    apply(Run(), people)
    assert "take Docker away from ada" in desktop.converge(apply, people, reserved)
    assert (lines("group")[0], lines("subuid")) == ("docker:x:988:admin", [ADMINS, ADAS])
    assert check(people, {}, reserved)[0] == "ok"
    desktop.converge(apply, people)
    assert lines("group")[0] == "docker:x:988:admin,ada"
