"""Saves that look whole and are not, and folders that are laid out in other ways than the usual one."""

import io
import json
import os
import pickle
import time
import zipfile
from pathlib import Path

import pytest

from labdata_runs import contents_of, plant
from mountwright.labdata import cli, files
from mountwright.labdata.checkpoints.latest import latest as find_latest
from mountwright.labdata.checkpoints.pool import Pool
from mountwright.labdata.checkpoints.to_store import make_room
from mountwright.labdata.failures import Failure
from mountwright.labdata.places import Folder

TORCH = contents_of(Path(__file__).with_name("torch_checkpoint"))
SECOND = {"__1_0.distcp": TORCH["__1_0.distcp"]}
FIRST = {name: TORCH[name] for name in ("__0_0.distcp", ".metadata")}
STALE = {name: bytes(len(content)) for name, content in SECOND.items()}
MARK = {".complete": b""}
REPLICA = {"all": b"1"}
ALONE = ["--wait=1s", "--attempt=1", "--hosts=1"]


@pytest.fixture(autouse=True)
def in_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def drain(*hosts, options=()):
    for host in hosts:
        cli.drain(cli.parser().parse_args(["drain", str(host), "pool", *options]))


def latest(place="pool"):
    return find_latest([Folder(Path(place))], ".complete", read=True) or ""


def save(folder, contents, seconds=0):
    plant(Path(folder), contents)
    for path in (Path(folder, name) for name in contents):
        os.utime(path, (path.stat().st_mtime + seconds,) * 2)


def visible(folder):
    return sorted(name for name in os.listdir(folder) if name[0] != ".")


def under(folder, contents):
    return {os.path.join(folder, name): contents[name] for name in contents}


def torch_file(state=None):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("state/data.pkl"), pickle.dumps(state))  # with no time of day
    return content.getvalue()


@pytest.mark.parametrize(
    "parts",
    [
        ["rank0.pt", "rank1.pt"],
        ["model_rank_00.bin", "model_rank_02.bin", "model_rank_01.bin"],
        ["rank-0/w", "rank-1/w"],
        ["w-00001-of-00003.npz", "w-00002-of-00003.npz", "w-00003-of-00003.npz"],
        ["shard_1_of_2.pt", "shard_0_of_2.pt"],
    ],
    ids=lambda parts: parts[0],
)
def test_names_that_number_the_parts_outweigh_a_marker(parts):
    for host, part in enumerate(parts):
        save(f"{host}/step-1", {part: b"w"} | MARK)
    for host in range(len(parts)):
        assert latest() == ""
        drain(host)
    assert contents_of(latest()).keys() == {*parts, *MARK}


def test_a_lone_first_rank_is_whole_once_the_job_is_said_to_have_one_host():
    save("a/step-1", {"rank0.pt": b"w"} | MARK)
    with pytest.raises(Failure, match="--hosts 1"):
        drain("a", options=["--wait=1s"])
    drain("a", options=["--hosts=1"])
    assert (latest(), visible("a")) == ("pool/step-1", [])


def test_a_marker_does_not_speak_for_a_host_that_was_seen_saving():
    save("a/step-1", {"encoder": b"w"})
    save("b/step-1", {"decoder": b"w"})
    drain("a", "b")
    save("a/step-1", MARK)
    drain("a")
    assert (latest(), visible("a")) == ("", ["step-1"])
    save("b/step-1", MARK)
    drain("b", "a")
    assert (contents_of(latest()).keys(), visible("a")) == ({"encoder", "decoder", *MARK}, [])


def test_other_files_under_its_name_that_cannot_be_joined_show_that_it_may_be_half():
    save("a/step-1", {"encoder": b"w"} | MARK, -60)
    save("b/step-1", {"decoder": b"w"} | MARK)
    drain("a", "b", "b")
    with pytest.raises(Failure, match="none is whole"):
        latest()
    assert visible("b") == ["step-1"]


def test_a_ranks_log_says_nothing_of_other_ranks():
    save("a/step-1", {"model.pt": b"w", "rank0.log": b"", "epoch_3_of_10.pt": b"w"} | MARK)
    drain("a")
    assert latest() == "pool/step-1"


def test_a_host_that_was_seen_with_an_old_leftover_holds_up_nothing():
    save("b/step-1", {"decoder": b"w"}, -600)
    drain("b")
    save("a/step-1", {"all": b"w"} | MARK)
    drain("a")
    assert latest() == "pool/step-1"


@pytest.mark.parametrize("sign", ["runs/events.out.tfevents.2", "step-0/w"])
def test_a_try_that_overwrote_another_unseen_began_after_what_it_wrote_first(monkeypatch, sign):
    save("a/step-1", {"__0_0.distcp": b"half"})
    if files.born_ns(Path("a")) is None:
        pytest.skip("this filesystem has no birth times")
    save("c/step-1", STALE, 1)
    save("a", {sign: b"x"}, 30)
    save("a/step-1", FIRST, 60)
    born = files.born_ns
    monkeypatch.setattr(files, "born_ns", lambda path: born(path) + (30 * 10**9 if str(path).endswith(sign) else 0))
    drain("a", "c", "a")
    assert latest() == ""
    save("b/step-1", SECOND, 59)
    drain("b")
    assert contents_of(latest()) == TORCH


def test_no_save_outlasts_a_reboot(monkeypatch):
    save("c/step-1", STALE, 1)
    save("a/step-1", FIRST, 60)
    monkeypatch.setattr(time, "clock_gettime", lambda _: -30)
    drain("a", "c", "a")
    assert latest() == ""


def start_a_job():
    job = ["--attempt=1", "--hosts=2"]
    for host in "ab":
        Path(host).mkdir()
        drain(host, options=[*job, "--starting"])
    time.sleep(0.02)  # the clock of files lags by a tick
    files.remove_tree(Path("pool"))  # what the hosts said at their start would pass for later than backdated files
    return job


def confirm_a_late_part(first, late, clock=0):
    """Both are in the pool, and only the late host still has its own."""
    job = start_a_job()
    for host, contents, seconds in (("a", first, clock - 60), ("b", late, clock - 30)):
        save(f"{host}/step-1", contents, seconds)
        save(f"{host}/step-1", MARK, seconds + 0.5)  # in a later tick than the data
    drain("a", "b", "a", options=job)
    assert (contents_of(Path(latest())), visible("a"), visible("b")) == (first | late | MARK, [], ["step-1"])
    return job


@pytest.mark.parametrize(
    ("first", "late"),
    [({"left": b"1"}, {"right": b"2"}), ({"all": b"1"}, {"all": b"1"}), ({"all": b"1"}, {}), (FIRST, SECOND)],
    ids=["parts", "replicas", "marker", "torch"],
)
def test_a_late_part_is_known_again_though_the_pool_took_some_of_its_files_from_another_host(first, late):
    drain("b", options=confirm_a_late_part(first, late))
    assert (visible("b"), visible("pool"), visible("pool/.labdata/incoming")) == ([], ["step-1"], [])


@pytest.mark.parametrize(
    ("late", "again", "seconds"),
    [({"right": b"2"}, {"right": b"2"}, 0), ({"right": b"2"}, MARK, 30), ({}, MARK, 30), ({}, {"left": b"3"}, -30)],
    ids=["same bytes", "marked again", "only a marker", "other bytes"],
)
def test_a_later_save_is_not_taken_for_the_late_part_before_it(late, again, seconds):
    job = confirm_a_late_part({"left": b"1"}, late)
    save("b/step-1", again, seconds)
    drain("b", options=job)
    assert visible("b") == ["step-1"]


def test_a_later_save_is_not_taken_for_a_late_part_that_added_nothing():
    job = confirm_a_late_part(REPLICA, REPLICA)
    save("b/step-1", REPLICA | MARK)
    save("a/step-1", {"new": b"2"} | MARK)
    drain(*"baba", options=job)
    assert contents_of(latest()) == {"new": b"2"} | REPLICA | MARK


def test_a_late_part_is_known_again_after_its_save_has_gone_to_the_store():
    job = confirm_a_late_part(REPLICA, REPLICA)
    Path("store").mkdir()
    assert make_room(Pool(Path("pool")), Folder(Path("store")), 0, time.time())
    drain("b", options=job)
    assert (visible("b"), visible("store"), visible("pool/.labdata/incoming")) == ([], ["step-1"], [])


def test_a_late_part_is_known_again_though_the_pools_clock_is_behind(monkeypatch):
    monkeypatch.setattr(files, "born_ns", lambda _: None)
    drain("b", options=confirm_a_late_part({"left": b"1"}, {"right": b"2"}, clock=600))
    assert (visible("b"), visible("pool/.labdata/incoming")) == ([], [])


def test_a_late_part_is_known_again_with_a_log_that_came_later():
    job = confirm_a_late_part({"left": b"1"}, {"right": b"2"})
    save("b/step-1", {"eval.log": b"0.3"})
    drain("b", options=job)
    assert (visible("b"), visible("pool/.labdata/incoming")) == ([], [])
    assert contents_of(latest()) == {"left": b"1", "right": b"2", "eval.log": b"0.3"} | MARK


def test_a_late_part_does_not_answer_for_the_next_save_of_its_name():
    job = confirm_a_late_part(REPLICA, REPLICA)
    save("a/step-1", {"new": b"2"} | MARK)
    drain(*"aba", options=job)
    assert (contents_of(latest()), visible("b")) == (REPLICA | MARK, [])


@pytest.mark.parametrize(
    ("first", "late", "again"),
    [({"left": b"1"}, {"right": b"1"}, {"left": b"2"}), (FIRST, SECOND, FIRST | {"extra": b"2"})],
    ids=["parts", "torch"],
)
def test_a_part_that_was_never_confirmed_does_not_complete_the_next_save_of_its_name(first, late, again):
    job = start_a_job()
    save("a/step-1", first | MARK, -60)
    save("b/step-1", late | MARK, -30)
    drain("a", "b", options=job)
    files.remove_tree(Path("a/step-1"))
    save("a/step-1", again | MARK)
    drain(*"aba", options=job)
    assert (latest(), visible("b")) == ("", ["step-1"])


def test_a_part_that_overwrote_another_unseen_does_not_complete_the_save_before_it():
    job = start_a_job()
    save("a/step-1", {"left": b"1"} | MARK, 1)
    save("b/step-1", {"right": b"1"} | MARK, 1)
    drain("a", options=job)
    save("a/step-1", {"left": b"2"} | MARK, 60)
    save("b/step-1", {"right": b"2"} | MARK, 60)
    drain("b", options=job)
    assert latest() == ""
    drain(*"abab", options=job)
    assert (contents_of(latest()), visible("a"), visible("b")) == ({"left": b"2", "right": b"2"} | MARK, [], [])


def test_a_late_host_joins_the_save_that_it_wrote_and_not_a_later_one_of_that_name():
    save("b/slot", SECOND, 9)
    save("a/slot", FIRST, 10)
    drain("a")
    save("a/slot", FIRST | {"__0_0.distcp": bytes(len(TORCH["__0_0.distcp"]))}, 60)
    drain("a", "b")
    assert contents_of(latest()) == TORCH


@pytest.mark.parametrize(
    "contents",
    [
        under("step-1", {"optimizer.pt": torch_file()[:-9]} | MARK),
        under("step-1", {"model.safetensors": b""} | MARK),
        under("step_1/pytorch_model_fsdp_0", TORCH),
        {"best_model": torch_file() + bytes(5000)},
    ],
    ids=["marked and cut", "marked and empty", "accelerate broke off", "weights named like a pointer"],
)
def test_what_shows_that_it_is_not_whole_is_a_failure(contents):
    save("a", contents)
    with pytest.raises(Failure, match="was not drained"):
        drain("a", options=ALONE)
    with pytest.raises(Failure, match="none is whole"):
        latest("a")


def test_a_part_that_has_only_its_folder_is_yet_to_come():
    save("a/step-1/model", TORCH)
    os.mkdir("a/step-1/optimizer")
    drain("a")
    assert latest() == ""


@pytest.mark.parametrize(("link", "target"), [("step-1", "disk/step-1"), ("out", "disk")])
def test_checkpoints_behind_a_link_are_not_nothing(link, target):
    save("a", {"log.txt": b""})
    Path("a", link).symlink_to(Path(target).absolute())
    save("disk/step-1", {"w": b"w"} | MARK, 1)
    with pytest.raises(Failure, match="is a link"):
        drain("a", options=ALONE)
    assert contents_of(latest("a")) == {"w": b"w"} | MARK


def test_a_link_to_data_or_into_the_pool_is_no_failure():
    save("data/0", {"cat.jpg": b"x"})
    save("a/step-1", {"w": b"w"} | MARK)
    drain("a")
    Path("a/data").symlink_to("../data")
    Path("a/step-1").symlink_to("../pool/step-1")
    drain("a", options=ALONE)
    assert visible("a") == ["data", "step-1"]


@pytest.mark.parametrize(
    "folders",
    [("ckpt_7b/step-1", "ckpt_7b/step-2"), ("42/step-1", "42/step-2"), ("checkpoints/ping", "checkpoints/pong")],
)
def test_a_folder_of_checkpoints_is_not_taken_for_one(folders):
    for folder, seconds in zip(folders, (-60, 0), strict=True):
        save(f"a/{folder}", TORCH, seconds)
    drain("a")
    assert latest() == f"pool/{Path(folders[1]).name}"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("latest.json", json.dumps({"path": "out/step-1", "step": 1})),
        ("LATEST", "step-1\n"),
        ("best_checkpoint.yaml", "path: step-1\nloss: 0.3\n"),
        ("checkpoint", 'model_checkpoint_path: "step-1"\n'),
    ],
)
def test_other_kinds_of_pointer_keep_what_they_name(name, text):
    for step in (1, 10):
        save(f"a/step-{step}", {"w": b"w"} | MARK)
    save("a", {name: text.encode()})
    drain("a", options=ALONE)
    assert set(visible("a")) == {"step-1", name}


@pytest.mark.parametrize("strategy", ["fsdp", "deepspeed"])
def test_lightnings_best_folder_stays_whatever_its_name(strategy):
    state = torch_file({"callbacks": {"ModelCheckpoint": {"best_model_path": "out/vit-1.ckpt"}}})
    first = {"mp_rank_00_model_states.pt": state}
    for step in (1, 2):
        own = TORCH | {"meta.pt": state}
        if strategy == "deepspeed":
            own = under("checkpoint", first) | {"latest": b"checkpoint"}
        save(f"a/vit-{step}.ckpt", own, step - 60)
    drain("a", options=ALONE)
    assert visible("a") == ["vit-1.ckpt"]
