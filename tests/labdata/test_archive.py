import hashlib
import http.client
import json
import os
import random
import socket
import sqlite3
import tempfile
import threading
import time
from argparse import Namespace
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from archive_servers import KEYS, Shelves, eventually
from labdata_runs import contents_of, killed_until_done, labdata, plant, samples
from mountwright.labdata.archive import drives, protocol, verbs
from mountwright.labdata.archive.catalogue import Catalogue
from mountwright.labdata.archive.client import Archive
from mountwright.labdata.archive.head import Head, Survey
from mountwright.labdata.archive.upload import Upload
from mountwright.labdata.failures import Failure
from mountwright.labdata.progress import UNSEEN, Bar

pytestmark = pytest.mark.package
ODD = {"a b/c+d%20&?#.txt": b"odd", "ünï/猫": b"cat", "empty": b"", "large": os.urandom(9_000_000)}


def is_ready():
    try:
        return list(Archive.configured().listing("none")) == []
    except Failure:
        return False


@pytest.fixture
def shelves(monkeypatch):
    with tempfile.TemporaryDirectory() as home:  # short enough for a socket's name
        made = Shelves(Path(home))
        monkeypatch.setenv("LABDATA_ARCHIVE", made.servers["a"])
        for use in ("read", "write"):
            monkeypatch.setenv(f"LABDATA_ARCHIVE_{use.upper()}_KEY_FILE", f"{home}/{use}.key")
        try:
            for name in "ba":
                made.start(name)
            eventually(is_ready)
            yield made
        finally:
            for name in list(made.running):
                made.kill(name)


def archive(*words, **expected):
    return labdata("archive", *words, **expected)


def fetch(url, **headers):
    with protocol.exchange("GET", url, headers) as answer:
        return answer.status, answer.read()


def test_files_come_back_as_they_were_put_and_none_is_replaced(shelves, tmp_path):
    source = plant(tmp_path / "in", files := samples(30, 50) | ODD)
    assert "Stored: 64" in archive("put", source, "set").stdout
    assert "Stored: 0" in archive("put", source, "set/").stdout
    assert all(map(shelves.names_on, shelves.disks))
    archive("get", "set", tmp_path / "out")
    assert contents_of(tmp_path / "out") == files
    assert contents_of(labdata("stage", "archive:set", f"--cache={tmp_path}/cache").stdout.strip()) == files
    assert archive("list", "set/ü").stdout == "set/ünï/猫\n"
    for name, said in (("set/empty", "replaces none"), ("set/empty/x", "and a folder"), ("set/d0", "and a folder")):
        assert said in archive("put", source / "large", name, code=1).stderr
    archive("put", source / "large", "set/../x", code=2)
    assert "left as it is" in archive("get", "set/large", source / "empty", code=2).stderr
    (path,) = shelves.home.glob("*/*/archive/files/set/large")
    path.write_bytes(ODD["large"][::-1])
    assert "other contents" in archive("get", "set/large", tmp_path / "bad", code=1).stderr
    assert not (tmp_path / "bad").exists()


def test_a_result_is_its_source_or_a_fault(shelves, tmp_path):
    source = plant(tmp_path / "in", files := samples(1))
    (source / "d0/0.jpg").chmod(0o600)
    assert "d0/0.jpg" in archive("put", source, "set", code=2).stderr
    archive("put", source, "set", "--public")
    (path,) = shelves.home.glob("*/*/archive/files/set/d0/0.jpg")
    path.write_bytes(b"")
    assert "has 0 of its 3000 bytes" in archive("rebuild", code=1).stderr
    assert "cut short" in archive("get", "set", tmp_path / "out", code=1).stderr
    assert "Stored: 1. There already: 1." in archive("put", source, "set", "--public").stdout
    archive("get", "set", tmp_path / "out")
    assert contents_of(tmp_path / "out") == files
    assert "also has old.jpg" in archive("get", "set", plant(tmp_path / "out", {"old.jpg": b""}), code=1).stderr


def put_half(source, name, monkeypatch):
    put = Archive.put

    def until_json(self, path, *rest):
        if path.suffix == ".json":
            raise Failure("cut short")
        return put(self, path, *rest)

    with monkeypatch.context() as patch, pytest.raises(Failure, match="cut short"):
        patch.setattr(Archive, "put", until_json)
        verbs.put(Namespace(source=source, target=name, public=False, transfers=1))


def test_a_folder_is_not_served_until_its_put_has_ended(shelves, tmp_path, monkeypatch):
    source = plant(tmp_path / "in", files := samples(1))
    archive("put", source, "sets/one-more")
    put_half(source, "sets/one", monkeypatch)
    for name in ("sets", "sets/one", "sets/one/d0"):
        assert "sets/one is still being put" in archive("get", name, tmp_path / "out", code=1).stderr
    assert "still being put" in labdata("stage", "archive:sets/one", f"--cache={tmp_path}/cache", code=1).stderr
    archive("get", "sets/one-more", tmp_path / "other")
    archive("put", plant(tmp_path / "part", {"part": b"x"}), "sets/one")  # another writer ends no put but its own
    archive("get", "sets/one", tmp_path / "out", code=1)
    archive("put", source, "sets/one")
    put_half(source, "sets/one", monkeypatch)  # it has nothing to add, so the folder stays whole
    archive("get", "sets/one", tmp_path / "out")
    assert contents_of(tmp_path / "out") == files | {"part": b"x"}


def test_a_put_that_was_cut_short_ends_with_a_grown_source_or_is_accepted(shelves, tmp_path, monkeypatch):
    source = plant(tmp_path / "in", files := samples(1))
    for name in ("grown", "accepted"):
        put_half(source, name, monkeypatch)
    archive("put", plant(source, {"new": b"x"}), "grown")
    assert "No put of acepted" in archive("accept", "acepted", code=2).stderr
    archive("accept", "accepted")
    for name, wanted in (("grown", files | {"new": b"x"}), ("accepted", {"d0/0.jpg": files["d0/0.jpg"]})):
        archive("get", name, tmp_path / name)
        assert contents_of(tmp_path / name) == wanted


def test_a_put_holds_back_only_the_folders_that_it_adds_to(shelves, tmp_path, monkeypatch):
    source = plant(tmp_path / "in", {"old/a": b"a", "growing/a": b"a"})
    archive("put", source, "sets")
    put_half(plant(source, {"growing/b.json": b"b", "new/a": b"a", "new/b.json": b"b"}), "sets", monkeypatch)
    archive("get", "sets/old", tmp_path / "old")
    for name in ("sets", "sets/growing", "sets/new"):
        assert f"archive accept {name}`" in archive("get", name, tmp_path / "out", code=1).stderr
    archive("accept", "sets/growing")
    archive("get", "sets/growing", tmp_path / "growing")
    archive("get", "sets/new", tmp_path / "out", code=1)
    archive("put", source, "sets")
    archive("get", "sets", tmp_path / "out")


def test_a_put_under_the_name_of_other_contents_leaves_that_folder_whole(shelves, tmp_path):
    archive("put", plant(tmp_path / "first", files := {"b": b"first"}), "set")
    archive("put", plant(tmp_path / "second", {"a": b"a", "b": b"other"}), "set", code=1)
    archive("get", "set", tmp_path / "out")
    assert contents_of(tmp_path / "out") == files


def test_a_put_does_not_end_another_whose_first_file_is_on_its_way(shelves, tmp_path, monkeypatch):
    put_half(plant(tmp_path / "slow", {"a.json": b"a"}), "set", monkeypatch)
    archive("put", plant(tmp_path / "quick", {"b": b"b"}), "set")
    assert "still being put" in archive("get", "set", tmp_path / "out", code=1).stderr


def test_a_catalogue_without_the_table_of_puts_gains_it(tmp_path):
    with Catalogue(tmp_path / "c").transaction() as database:
        database.execute("DROP TABLE puts")
    assert Catalogue(tmp_path / "c").unfinished() == []


def test_a_large_file_is_hashed_on_its_way_and_stored_only_if_its_seal_fits(shelves, tmp_path, monkeypatch):
    source, client = plant(tmp_path, ODD) / "large", Archive.configured()

    class Rewriting(Bar):
        def add(self, _):
            with open(source, "r+b") as file:
                file.write(b"other")

    with pytest.raises(Failure, match="changed while it was sent"):
        client.put(source, "torn", Rewriting())
    (place,) = client.ask("POST", "place", name="wrong", bytes=source.stat().st_size, sha256="", avoid="")
    with monkeypatch.context() as patch, pytest.raises(Failure, match="another checksum"):
        patch.setattr(protocol, "seal", lambda *_: bytes(protocol.SEAL_BYTES))
        Upload(source, "wrong", KEYS["write"]).send(place.pop("url"), place, UNSEEN)
    assert not any(map(shelves.names_on, shelves.disks))
    monkeypatch.setattr(Upload, "hash_first", None)
    assert client.put(source, "right", UNSEEN)
    assert client.find("right")["sha256"] == hashlib.sha256(source.read_bytes()).hexdigest()


def test_links_serve_ranges_until_they_expire_and_writes_need_their_own_key(shelves, tmp_path, monkeypatch):
    archive("put", plant(tmp_path / "in", ODD), "s")
    monkeypatch.setenv("LABDATA_ARCHIVE_WRITE_KEY_FILE", f"{shelves.home}/read.key")
    assert "write key" in archive("put", tmp_path / "in", "t", code=1).stderr
    odd, large = archive("sign", "s/a b/c+d%20&?#.txt", "s/large", "--expires=7d").stdout.split()
    assert (fetch(odd), fetch(large, Range="bytes=5-9")) == ((200, b"odd"), (206, ODD["large"][5:10]))
    for altered in (large.replace("large", "empty"), large + "0", large.partition("?")[0]):
        assert fetch(altered)[0] == 403
    row = Archive.configured().find("s/large")
    assert fetch(protocol.link(shelves.servers[row["server"]], row["slot"], "s/large", KEYS["link"], 1000))[0] == 410
    old = protocol.signature(KEYS["write"], "POST", "/v1/forget?a", int(time.time()) - 1000)
    connection = http.client.HTTPConnection(shelves.servers["a"].removeprefix("http://"), timeout=30)
    connection.request("POST", "/v1/forget?a", headers={"Authorization": old})
    assert connection.getresponse().status == 403


def test_of_writers_that_race_for_one_name_one_wins(shelves, tmp_path):
    plant(tmp_path, bodies := {str(number): os.urandom(300_000) for number in range(8)})

    def put(source, name):
        try:
            return Archive.configured().put(tmp_path / source, name, UNSEEN)
        except Failure as refusal:
            assert "replaces none" in str(refusal)
            return False

    with ThreadPoolExecutor(8) as threads:
        assert all(threads.map(put, bodies, bodies))
        (winner,) = [name for name, won in zip(bodies, threads.map(put, bodies, ["one"] * 8), strict=True) if won]
    assert [path.read_bytes() for path in shelves.home.glob("*/*/archive/files/one")] == [bodies[winner]]


def test_a_commit_cannot_slip_between_the_look_at_a_name_and_the_choice_of_its_drive(tmp_path, monkeypatch):
    head = Head(Catalogue(tmp_path / "catalogue"), {"a": "http://a"}, "", "")
    disks = {key: {"id": key, "server": "a", "slot": key, "free": 2**40, "writable": True} for key in "12"}
    head.catalogue.locate(disks.values())
    monkeypatch.setattr(head, "_require_whole_catalogue", lambda: Survey(disks, [], {}, 0))
    monkeypatch.setattr(head, "_described", lambda *_: {"name": "one", "bytes": 1, "sha256": "x", "written_at": 1})
    (first,) = head.place("one", 1, "x", [])
    committing = threading.Thread(target=list, args=[head.commit("one", first["drive"], "x")])
    promised = head.catalogue.promised_drive
    monkeypatch.setattr(random, "choices", lambda keys, _: sorted(set(keys) - {first["drive"]}))
    monkeypatch.setattr(
        head.catalogue, "promised_drive", lambda name: (committing.start(), committing.join(0.3), promised(name))[2]
    )
    assert list(head.place("one", 1, "y", [])) == [first]
    committing.join(60)


def test_a_dead_disk_loses_its_own_files_and_no_more(shelves, tmp_path):
    archive("put", source := plant(tmp_path / "in", files := samples(30, 50)), "set")
    dead = shelves.disks[2]
    lost = shelves.names_on(dead)
    (dead / "mounted").unlink()
    archive("put", source, "more")
    assert shelves.names_on(dead) == lost == archive("lost").stdout.split()
    assert "b slot 1: nothing is mounted" in archive("drives", code=1).stdout
    report = json.loads(archive("drives", "--json", code=1).stdout)
    assert (report["ok"], len(report["errors"]), sum("fault" in each for each in report["drives"])) == (False, 1, 1)
    shelves.insert_blank(dead)
    archive("rebuild")
    assert archive("lost").stdout.split() == lost
    assert "archive lost" in archive("get", lost[0], tmp_path / "x", code=1).stderr
    assert f"Stored: {len(lost)}." in archive("put", source, "set").stdout
    archive("get", "set", tmp_path / "out")
    assert (archive("lost").stdout, contents_of(tmp_path / "out")) == ("", files)


def test_the_run_that_adds_a_disk_finds_it_read(shelves):
    shelves.insert_blank(shelves.disks[2])
    (health,) = Archive.configured().ask("GET", "health")
    assert health["unread"] == []


def test_a_put_that_is_first_to_meet_a_new_disk_does_not_fail(shelves, tmp_path):
    shelves.insert_blank(shelves.disks[2])
    archive("lost")  # makes the catalogue look at the disks now, and not in a few seconds
    assert "Stored: 4" in archive("put", plant(tmp_path / "in", ODD), "set").stdout


def test_a_server_that_is_down_is_not_taken_for_lost_and_a_forgotten_disk_can_return(shelves, tmp_path):
    archive("put", source := plant(tmp_path / "in", samples(20, 50)), "set")
    before = archive("list").stdout
    shelves.kill("b")
    assert archive("lost", code=1).stdout == archive("forget").stdout == ""
    archive("put", source, "more")
    shelves.start("b")
    (marker := shelves.disks[3] / "mounted").unlink()
    archive("forget")
    assert set(before.split()) - set(archive("list").stdout.split()) == set(shelves.names_on(shelves.disks[3]))
    marker.touch()
    archive("rebuild")
    assert archive("list", "set/").stdout == before


def test_the_catalogue_is_made_again_from_the_disks(shelves, tmp_path):
    archive("put", plant(tmp_path / "in", samples(20, 50) | ODD), "set")
    before = archive("list", "--json").stdout
    for name in "ab":
        shelves.kill(name)
    for path in shelves.home.glob("catalogue.sqlite*"):
        path.unlink()
    shelves.start("a")
    assert "yet to read" in archive("list", code=1).stderr
    assert "yet to read" in json.loads(archive("list", "--json", code=1).stdout)["errors"][0]["message"]
    shelves.start("b")
    archive("rebuild")
    assert archive("list", "--json").stdout == before
    next(shelves.home.glob("*/*/archive/files/set/large")).unlink()
    plant(shelves.disks[0] / "archive/files", {"by hand": b"x"})
    assert archive("rebuild").stdout == "No longer on its disk: set/large\n"
    assert json.loads(archive("list", "by", "--json").stdout)["files"][0]["sha256"] == hashlib.sha256(b"x").hexdigest()


@pytest.mark.slow
def test_killed_at_any_step_put_and_get_lose_nothing(shelves, tmp_path):
    source, chance = plant(tmp_path / "in", files := samples(3)), random.Random(5)

    def all_that_is_listed_is_whole():
        if chance.random() < 0.2:
            shelves.kill("a")
            shelves.start("a")
        own = Archive.configured()
        for name in (each["name"] for each in own.listing("")):
            assert b"".join(own.pieces(own.find(name))) == files[name.removeprefix("set/")]

    def all_that_is_shown_is_whole():
        assert {
            name: body for name, body in contents_of(tmp_path / "out").items() if ".labdata" not in name
        }.items() <= files.items()

    killed_until_done(1, ["archive", "put", source, "set"], all_that_is_listed_is_whole)
    assert sum(len(shelves.names_on(disk)) for disk in shelves.disks) == len(files)
    killed_until_done(2, ["archive", "get", "set", tmp_path / "out"], all_that_is_shown_is_whole)
    assert contents_of(tmp_path / "out") == files


def test_files_spread_by_free_space(tmp_path):
    head, free = Head(Catalogue(tmp_path / "c"), {"a": "url"}, "", ""), {"large": 3e12, "small": 1e12, "full": 1e6}
    working = {key: {"id": key, "free": int(size), "writable": True} for key, size in free.items()}
    random.seed(1)
    chosen = Counter(head._choose(Survey(working, [], {}, 0), "name", 100, [])["id"] for _ in range(1000))
    assert (chosen["full"], 700 < chosen["large"] < 800) == (0, True)
    with pytest.raises(Failure, match="No working drive has room"):
        head._choose(Survey(working, [], {}, 0), "name", 10**13, [])


def test_a_disk_that_hangs_does_not_hold_up_the_others(monkeypatch):
    monkeypatch.setattr(drives, "_PROBE_SECONDS", 1)
    monkeypatch.setattr(drives, "is_booting", lambda: False)
    let_go, calls = threading.Event(), []
    monkeypatch.setattr(
        drives.Drive,
        "state",
        lambda own: (calls.append(own.slot), own.slot == "1" and let_go.wait(30), {"slot": own.slot})[2],
    )
    shelf = drives.Shelf({"1": "", "2": ""})
    states = [shelf.states(), shelf.states()]
    let_go.set()
    assert states == [[{"slot": "1", "fault": "it did not answer in 1 s", "may_come": False}, {"slot": "2"}]] * 2
    assert calls.count("1") == 1


def test_a_catalogue_that_is_newer_or_damaged_is_refused_and_left(tmp_path):
    sqlite3.connect(tmp_path / "newer").execute("PRAGMA user_version = 2").connection.close()
    (tmp_path / "damaged").write_bytes(b"x" * 5000)
    before = contents_of(tmp_path)
    for name in before:
        with pytest.raises(Failure, match=name + " (has schema 2|is damaged)"):
            Catalogue(tmp_path / name)
    assert contents_of(tmp_path) == before


def test_a_disk_that_a_booting_server_has_yet_to_mount_is_not_lost(tmp_path, monkeypatch):
    head, shelf = Head(Catalogue(tmp_path / "c"), {"a": "url"}, "", ""), drives.Shelf({"1": str(tmp_path)})
    monkeypatch.setattr(head, "_ask", lambda *_, **__: shelf.states())
    head.catalogue.locate([{"id": "disk", "server": "a", "slot": "1"}])
    head.catalogue.record("disk", [{"name": "f", "bytes": 1, "sha256": "", "written_at": 0}])
    head.catalogue.indexed("disk", 0)
    monkeypatch.setattr(drives, "is_booting", lambda: True)
    assert list(head.forget()) == []
    with pytest.raises(Failure, match="booted"):
        next(head.lost())
    monkeypatch.setattr(drives, "is_booting", lambda: False)
    assert [each["name"] for each in head.lost()] == ["f"]


def test_a_stall_is_one_json_document_too(shelves, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        monkeypatch.setenv("LABDATA_ARCHIVE", f"http://127.0.0.1:{mute.getsockname()[1]}")
        report = json.loads(archive("list", "--json", "--timeout=1s", code=1).stdout)
    assert (report["ok"], "Nothing has moved" in report["errors"][0]["message"]) == (False, True)
