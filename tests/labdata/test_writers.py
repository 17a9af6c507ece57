"""Which files make one save. The trainers' layouts are made here, as their source code writes them."""

import errno
import io
import json
import os
import pickle
import shutil
import time
import zipfile
from argparse import Namespace
from pathlib import Path

import pytest

from labdata_runs import contents_of, plant
from mountwright.labdata import cli, files
from mountwright.labdata.failures import Failure

HERE = Path(__file__).parent
TORCH = contents_of(HERE / "torch_checkpoint")
RANKS = [{name: TORCH[name] for name in names} for names in (("__0_0.distcp", ".metadata"), ("__1_0.distcp",))]
STALE = {"__1_0.distcp": bytes(len(TORCH["__1_0.distcp"]))}
MARK = {".complete": b""}


@pytest.fixture(autouse=True)
def in_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*words):
    given = cli.parser().parse_args(list(map(str, words)))
    given.verb(given)


def drain(*hosts, options=()):
    for host in hosts:
        run("drain", host, "pool", *options)


@pytest.fixture
def latest(capsys):
    def find(place="pool"):
        capsys.readouterr()
        run("latest", place, "--verify", "--or-nothing")
        return (found := capsys.readouterr().out.strip()) and os.path.relpath(found)

    return find


def torch_file(state=None):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("archive/data.pkl"), pickle.dumps(state, 2))  # with no time of day
    return buffer.getvalue()


def save(folder, contents, seconds=0):
    """Its files end that many seconds from now."""
    plant(folder, contents)
    for name in contents if seconds else ():
        os.utime(Path(folder, name), (time.time() + seconds,) * 2)


def visible(folder):
    return sorted(path.name for path in Path(folder).glob("[!.]*"))


def under(folder, contents):
    return {f"{folder}/{name}": content for name, content in contents.items()}


ZERO = "bf16_zero_pp_rank_{}_mp_rank_00_optim_states.pt"
DEEPSPEED = [
    {"mp_rank_00_model_states.pt": torch_file({"dp_world_size": 2, "mp_world_size": 1}), ZERO.format(0): torch_file()},
    {ZERO.format(1): torch_file()},
]
MEGATRON = torch_file({"args": Namespace(tensor_model_parallel_size=2, pipeline_model_parallel_size=2)})
STAGES = [{f"mp_rank_0{t}_00{stage}/model_optim_rng.pt": MEGATRON for t in "01"} for stage in "01"]
TRAINER = {"model.safetensors": b"w", "optimizer.pt": torch_file()}
STATE = {"trainer_state.json": b"{}"}
TRACKER = {"latest_checkpointed_iteration.txt": b"7"}
# The folder, the first host's files, the second host's, and what the first writes last, named from the run's folder.
LAYOUTS = {
    "deepspeed": ("global_step7", *DEEPSPEED, {"latest": b"global_step7"}),
    "megatron": ("iter_0000007", *STAGES, TRACKER),
    "megatron, sharded": (
        "iter_0000007",
        RANKS[0] | {"common.pt": torch_file()},
        RANKS[1],
        {"iter_0000007/metadata.json": b"{}"} | TRACKER,
    ),
    "trainer with fsdp": (
        "checkpoint-7",
        under("pytorch_model_fsdp_0", RANKS[0]) | {"rng_state_0.pth": torch_file()},
        under("pytorch_model_fsdp_0", RANKS[1]) | {"rng_state_1.pth": torch_file()},
        under("checkpoint-7", STATE),
    ),
    "trainer with deepspeed": (
        "checkpoint-7",
        under("global_step7", DEEPSPEED[0]) | {"latest": b"global_step7"},
        under("global_step7", DEEPSPEED[1]),
        under("checkpoint-7", STATE),
    ),
    "lightning, sharded": ("epoch=0-step=7.ckpt", *RANKS, {"epoch=0-step=7.ckpt/meta.pt": torch_file()}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_trainers_save_is_whole_with_its_last_file_and_every_host(latest, layout):
    name, first, second, last = LAYOUTS[layout]
    save(f"a/{name}", first)
    save(f"b/{name}", second)
    drain("a", "b", "a")
    assert latest() == ""
    save("a", last)
    drain("a")
    assert latest() == ""
    drain("b", "a")
    assert contents_of(latest()).items() >= (first | second).items()
    for pointer in (each for each in last if "/" not in each):
        assert (Path("pool", pointer).read_bytes(), name in visible("a")) == (last[pointer], True)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_marker_on_another_host_than_the_first_makes_nothing_whole(latest, layout):
    name, _, second, _ = LAYOUTS[layout]
    save(f"b/{name}", second | MARK)
    drain("b")
    assert (latest(), visible("b")) == ("", [name])


@pytest.mark.parametrize(
    "contents",
    [
        {"model_100.pt": b"w"},
        {"weights/all.npz": b"w"},
        {"step-1/state.json": b"{}"},
        {"epoch=0.ckpt": torch_file()[:-9]},
        under("checkpoint-7", TRAINER | {"trainer_state.json": b'{"best'}),
        under("checkpoint-7", TRAINER | {"optimizer.pt": b""} | STATE),
    ],
    ids=lambda contents: next(iter(contents)),
)
def test_what_is_there_and_is_not_whole_is_never_nothing(latest, contents):
    save("a", contents)
    with pytest.raises(Failure, match="was not drained"):
        drain("a", options=["--wait=1s", "--attempt=1", "--hosts=1"])
    with pytest.raises(Failure, match="none is whole"):
        latest("a")
    assert contents_of("a").items() >= contents.items()


def test_lightnings_file_is_found_among_its_logs_once_it_is_closed(latest):
    name = "lightning_logs/version_0/checkpoints/epoch=0-step=7.ckpt"
    save("a", {name: torch_file(), "lightning_logs/version_0/metrics.csv": b"", "runs/x/events.out.tfevents.1": b""})
    with open(f"a/{name}", "ab"):
        drain("a")
        assert latest() == ""
    drain("a", options=["--wait=1s"])
    assert (Path(latest()).read_bytes(), os.path.exists(f"a/{name}")) == (torch_file(), False)


def test_a_save_with_fewer_parts_than_the_last_is_not_whole(latest):
    save("a/step-1", under("model", TORCH) | under("optimizer", TORCH), -60)
    save("a/step-2", under("model", TORCH))
    drain("a")
    assert (latest(), visible("a")) == ("pool/step-1", ["step-2"])


@pytest.mark.parametrize(("host", "seconds"), [("c", -5), ("a", -100)], ids=["another host", "the same folder"])
def test_a_crashed_trys_rank_never_counts(latest, host, seconds):
    save(f"{host}/step-1", STALE, seconds)
    save("b/step-1", RANKS[1])
    save("a/step-1", RANKS[0])
    drain("a", host, "a")
    assert latest() == ""
    drain("b")
    assert contents_of(latest()).items() >= TORCH.items()


def test_a_rank_may_end_long_before_the_first(latest):
    save("b/step-1", RANKS[1])
    save("a/step-1", RANKS[0], 150)
    if files.born_ns(Path("a")) is None:
        pytest.skip("this filesystem has no birth times")
    drain("a", "b")
    assert contents_of(latest()) == TORCH


def test_a_save_into_a_crashed_trys_files_began_after_they_were_last_seen(latest):
    save("c/step-1", STALE, -50)
    save("a/step-1", {"__0_0.distcp": b"half", "config.yaml": b""}, -50)
    drain("a")
    time.sleep(0.02)  # a tick of the filesystem's clock
    save("a/step-1", RANKS[0])
    drain("a", "c")
    assert latest() == ""


def test_files_of_two_attempts_are_never_one_save_and_those_of_one_need_no_common_clock(latest):
    attempts = {"a": "--attempt=7.1", "b": "--attempt=7.1", "c": "--attempt=7.0"}
    for host, contents, seconds in (("a", RANKS[0], 1), ("b", RANKS[1], 300), ("c", STALE, 1)):
        os.mkdir(host)
        drain(host, options=[attempts[host], "--starting"])
        save(f"{host}/step-1", contents, seconds)
    for host in "acb":
        drain(host, options=[attempts[host]])
        assert latest() == ""
    drain("a", options=[attempts["a"]])
    assert contents_of(latest()) == TORCH


def test_the_next_job_completes_what_a_killed_one_left_on_its_hosts(latest):
    for host, contents in zip("ab", DEEPSPEED, strict=True):
        os.mkdir(host)
        drain(host, options=["--attempt=1", "--hosts=2", "--starting"])
        save(f"{host}/global_step7", contents, 1)
    save("a", {"latest": b"global_step7"}, 1)
    time.sleep(1)
    drain(*"baba", options=["--attempt=2", "--hosts=2", "--starting"])
    assert contents_of(latest()) == DEEPSPEED[0] | DEEPSPEED[1]


def test_two_jobs_with_one_pool_are_not_merged():
    for host in "ab":
        save(f"{host}/step-1", {"model": host.encode(), "optimizer": host.encode()} | MARK)
    drain("a", "b")
    saves = [contents_of(f"pool/{name}") for name in visible("pool")]
    assert sorted((each["model"], each["optimizer"], len(each)) for each in saves) == [(b"a", b"a", 3), (b"b", b"b", 3)]


def test_one_hosts_marker_is_no_proof_for_another(latest):
    def save_on_both(step, seconds):
        for host in "ab":
            save(f"{host}/step-{step}", {f"part-{host}": b"w"}, seconds)
        save(f"a/step-{step}", MARK, seconds)

    save_on_both(1, -60)
    drain("a", "b")
    with pytest.raises(Failure, match="none is whole"):
        latest()
    save("b/step-1", MARK)
    drain("b")
    save_on_both(2, 0)
    drain("a")
    assert (latest(), visible(latest())) == ("pool/step-1", ["labdata-manifest.json", "part-a", "part-b"])


def test_the_best_checkpoint_stays_here_and_in_the_pool_until_there_is_a_better():
    for step, best in ((1, 1), (2, 1), (3, 1), (4, 4)):
        assert step == 1 or (visible("a"), "checkpoint-1" in visible("pool")) == (["checkpoint-1"], True)
        state = json.dumps({"best_model_checkpoint": f"out/checkpoint-{best}"}).encode()
        save(f"a/checkpoint-{step}", TRAINER | {"trainer_state.json": state}, step - 60)
        drain("a", options=["--store=store", "--keep=1"])
    assert visible("a") == visible("pool") == ["checkpoint-4"]


def test_what_a_link_or_a_pointer_names_stays():
    for step in range(1, 5):
        save(f"a/step-{step}", {"w": b"%d" % step} | MARK)
    Path("a/best.pt").symlink_to("step-1/w")
    save("a", {"latest": b"step-2\r\n", "last_checkpoint": os.fsencode(os.path.abspath("a/step-3"))})
    drain("a", options=["--wait=1s"])
    assert [name for name in visible("a") if "step" in name] == ["step-1", "step-2", "step-3"]


def test_the_newest_is_the_last_that_was_saved_and_not_the_last_that_was_marked_or_copied(latest):
    save("a/step-900", {"w": b"abandoned"} | MARK, -600)
    save("a/step-200", {"w": b"live"} | MARK, -60)
    save("a/step-100", {"w": b"marked late"}, -900)
    save("a/step-100", MARK)
    drain("a")
    shutil.copytree("pool/step-900", "a/step-900", copy_function=shutil.copy)
    drain("a", options=["--store=store", "--keep=1"])
    assert (latest(), visible("pool"), visible("store")) == ("pool/step-200", ["step-200"], ["step-100", "step-900"])


@pytest.mark.parametrize("room", [1, 2])
def test_a_full_pool_makes_room_whatever_it_should_keep(latest, monkeypatch, room):
    """A quota stands in for the disk, and refuses any write once it is reached."""
    write = files.write

    def write_within_quota(pieces, target, *more):
        used = sum(path.stat().st_size >= 5000 for path in Path("pool").rglob("*") if path.is_file())
        pieces = list(pieces)
        if "pool" in target.parts and used + (len(pieces[0] if pieces else b"") >= 5000) > room:
            raise OSError(errno.EDQUOT, os.strerror(errno.EDQUOT))
        return write(iter(pieces), target, *more)

    monkeypatch.setattr(files, "write", write_within_quota)
    save("lost/step-0", {"w": bytes(5000), ".expected": b"never"} | MARK, -90)
    drain("lost")
    for step in (1, 2, 3):
        save(f"a/step-{step}", {"w": os.urandom(5000)} | MARK, step - 60)
    with pytest.raises(Failure, match="Free some space, or give --store"):
        drain("a")
    drain("a", options=["--store=store"])
    assert (latest(), visible("a"), visible("lost")) == ("pool/step-3", [], ["step-0"])
    assert visible("store") + visible("pool") == ["step-1", "step-2", "step-3"]


def test_modes_and_empty_folders_reach_the_pool_and_the_store():
    for step in (1, 2):
        save(f"a/step-{step}", {"open": b"w", "secret": b"w", "closed/w": b"w"} | MARK, step - 60)
        Path(f"a/step-{step}/empty").mkdir()
        Path(f"a/step-{step}/secret").chmod(0o600)
        Path(f"a/step-{step}/closed").chmod(0o700)
    drain("a", options=["--store=store", "--keep=1"])
    modes = {"open": 0o644, "secret": 0o600, "closed": 0o700, "closed/w": 0o600, "empty": 0o755}
    for copy in ("store/step-1", "pool/step-2"):
        assert {name: Path(copy, name).stat().st_mode & 0o777 for name in modes} == modes
    save("a/step-3", {"w": b"w"} | MARK)
    Path("a").chmod(0o700)
    drain("a")
    assert Path("pool/step-3").stat().st_mode & 0o777 == 0o700


def test_a_manifest_with_no_context_opens_and_its_save_can_be_completed(latest):
    for host, contents in zip("ab", RANKS, strict=True):
        save(f"{host}/step-1", contents)
    drain("a")
    (path,) = Path("pool").rglob("labdata-manifest.json")
    stored = json.loads(path.read_bytes())
    path.write_text(json.dumps(stored | {"details": {"save": stored["details"]["save"]}}))
    drain("b", "a")
    assert (contents_of(latest()), visible("pool"), visible("a")) == (TORCH, ["step-1"], [])


@pytest.mark.parametrize("order", ["aba", "bab"])
def test_a_host_that_a_list_names_may_write_a_marker_too(latest, order):
    save("b/step-1", {"second half": b"b"} | MARK)
    save("a/step-1", {"first half": b"a", ".expected": b"second half"} | MARK)
    drain(*order)
    assert (visible("pool"), visible("a"), visible("b")) == (["step-1"], [], [])
    assert contents_of(latest()).items() >= {"first half": b"a", "second half": b"b"}.items()


def test_an_earlier_jobs_best_leaves_the_local_disk_once_nothing_refers_to_it():
    os.mkdir("a")
    for job in "12":
        drain("a", options=[f"--attempt={job}", "--starting"])
        time.sleep(0.1)  # so that the two saves are not of one moment
        path = os.path.abspath(f"a/version_{job}/step={job}.ckpt")
        Path(path).parent.mkdir()
        Path(path).write_bytes(torch_file({"callbacks": {"ModelCheckpoint": {"best_model_path": path}}}))
        drain("a", options=[f"--attempt={job}"])
    assert [path.name for path in Path("a").rglob("*.ckpt")] == ["step=2.ckpt"]


def test_a_trainer_may_remove_its_checkpoint_during_the_drain(latest, monkeypatch):
    save("a/checkpoint-1", TRAINER | STATE, -60)
    save("a/checkpoint-2", TRAINER | STATE)
    copy = files.copy
    monkeypatch.setattr(files, "copy", lambda *given: (files.remove_tree(Path("a/checkpoint-1")), copy(*given))[1])
    drain("a", options=["--wait=1s"])
    assert (latest(), visible("pool")) == ("pool/checkpoint-2", ["checkpoint-2"])


def test_nothing_leaves_the_pool_for_a_checkpoint_that_could_never_fit(latest, monkeypatch):
    save("a/step-1", {"w": bytes(100)} | MARK, -60)
    drain("a")
    save("a/step-2", {"w": bytes(5000)} | MARK)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: Namespace(free=1000))
    with pytest.raises(Failure, match="even with no checkpoint"):
        drain("a", options=["--store=store"])
    assert (latest(), visible("a")) == ("pool/step-1", ["step-2"])
