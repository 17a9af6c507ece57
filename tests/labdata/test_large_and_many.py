"""What copying in blocks and in threads must keep: whole bytes, a real read-back, and a page cache left alone."""

import errno
import hashlib
import io
import os
import runpy
import shutil
import signal
import subprocess
import threading
import time
import tracemalloc
from pathlib import Path

import pytest

from labdata_runs import contents_of, killed_until_done, labdata, plant
from mountwright.labdata import blocks, bulk, cli, files, parallel, trees, uncached
from mountwright.labdata.archive import drives
from mountwright.labdata.checkpoints import pool, to_pool
from mountwright.labdata.failures import Failure
from mountwright.labdata.progress import UNSEEN, Bar

LARGE = os.urandom(2 * blocks.SIZE + 12345)
MIXED = {"large": LARGE, "d/middling": LARGE[: 2**21], "d/small": LARGE[:70000], "empty": b""}


@pytest.fixture(autouse=True)
def in_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["direct I/O", "EINVAL", "EOPNOTSUPP", "ignored"])
def filesystem(request, monkeypatch):
    """Stand-ins for those that refuse direct I/O, and for those that go through the cache, as encrypted ext4 does."""
    real = os.open

    def opening(path, flags, *more, **named):
        if flags & os.O_DIRECT and request.param == "ignored":
            flags = flags & ~os.O_DIRECT | os.O_DSYNC
        if flags & os.O_DIRECT:
            raise OSError(code := getattr(errno, request.param), os.strerror(code))
        return real(path, flags, *more, **named)

    if request.param != "direct I/O":
        monkeypatch.setattr(os, "open", opening)


@pytest.fixture
def cached_bytes():
    def count(folder):
        paths = [path for path in Path(folder).rglob("*") if path.is_file()]
        asked = ["fincore", "--bytes", "--noheadings", "--output=RES", *paths]
        return sum(map(int, subprocess.check_output(asked, timeout=60).split()))

    if not shutil.which("fincore") or b"tmpfs" in subprocess.check_output(["stat", "-fc%T", "."], timeout=60):
        pytest.skip("It needs fincore, and a temporary folder on a disk.")
    return count


def copy_all(contents):
    sizes = {name: len(content) for name, content in contents.items()}
    return bulk.copy(plant(Path("source"), contents), sizes, Path("copy/draft"), UNSEEN)


@pytest.mark.parametrize("size", [blocks.SIZE + 1, 2 * blocks.SIZE, len(LARGE)])
def test_a_large_file_is_copied_whole(filesystem, size):
    plant(".", {"source": LARGE[:size]})
    digests = {files.copy("source", Path("copy")), files.checksum("copy")}
    assert (digests, Path("copy").read_bytes() == LARGE[:size]) == ({hashlib.sha256(LARGE[:size]).hexdigest()}, True)


@pytest.mark.parametrize("bad_offset", [0, blocks.SIZE, 2 * blocks.SIZE])
def test_a_block_that_is_stored_wrong_is_found(filesystem, monkeypatch, bad_offset):
    write = uncached.File.write

    def flipping(file, data, offset):
        write(file, data, offset)
        if offset == bad_offset:
            os.pwrite(file.handle, bytes([data[-1] ^ 1]), offset + len(data) - 1)

    monkeypatch.setattr(uncached.File, "write", flipping)
    with pytest.raises(Failure, match="read back with other bytes"):
        copy_all({"large": LARGE})
    assert contents_of("copy") == {}


def test_a_small_file_that_is_stored_wrong_is_found(monkeypatch):
    write = os.write
    monkeypatch.setattr(os, "write", lambda handle, data: write(handle, data.replace(b"bad", b"BAD")))
    with pytest.raises(Failure, match="draft/b read back with other bytes"):
        copy_all({"a": b"good", "b": b"bad"})
    assert "draft/b" not in contents_of("copy")


@pytest.mark.parametrize("contents", [{"large": LARGE}, {str(n): LARGE[: 2**19] for n in range(8)}], ids=len)
def test_the_read_back_comes_from_the_disk(filesystem, cached_bytes, contents):
    def bytes_from_the_disk():
        return int(Path("/proc/self/io").read_text().partition("read_bytes:")[2].split()[0])

    if not Path("/proc/self/io").exists():
        pytest.skip("This kernel does not count reads.")
    before = bytes_from_the_disk()
    copy_all(contents)
    assert bytes_from_the_disk() - before >= sum(map(len, contents.values()))
    assert cached_bytes("copy") == 0
    for name, content in contents_of("copy").items():  # which brings it into the cache
        before = bytes_from_the_disk()
        files.checksum(f"copy/{name}")
        assert bytes_from_the_disk() - before >= len(content)


@pytest.mark.parametrize("remote", ["", "far:"])
def test_staging_leaves_nothing_in_the_page_cache(cached_bytes, remote):
    source = plant(Path("source").absolute(), MIXED)
    for name in MIXED:
        with open(source / name, "rb") as file:
            os.fsync(file.fileno())
    assert cached_bytes(source) > len(LARGE)
    for options in ([], ["--verify"]):
        copy = labdata("stage", f"{remote}{source}", "--cache=cache", *options).stdout.strip()
        assert cached_bytes(copy) == 0
    assert remote or cached_bytes(source) == 0
    assert contents_of(copy) == MIXED


@pytest.mark.slow
def test_what_another_program_writes_is_dropped_meanwhile(cached_bytes):
    with uncached.dropping(plant(Path("draft"), {"d/large": LARGE})):
        deadline = time.monotonic() + 60
        while cached_bytes("draft"):
            assert time.monotonic() < deadline
            Path("draft/d/large").touch()
            time.sleep(0.2)


@pytest.mark.parametrize("size", [100, len(LARGE) + 100])
def test_a_source_that_shrinks_or_grows_meanwhile_is_refused(monkeypatch, size):
    monkeypatch.setattr(uncached.File, "reserve", lambda *_: os.truncate("source/large", size))
    with pytest.raises(Failure, match="source/large changed while"):
        copy_all({"large": LARGE})
    assert contents_of("copy") == {}


@pytest.mark.parametrize("listed", [3, 30])
def test_a_small_source_of_another_size_than_was_listed_is_refused(listed):
    with pytest.raises(Failure, match="source/small changed while"):
        bulk.copy(plant(Path("source"), {"small": bytes(10)}), {"small": listed}, Path("copy/draft"), UNSEEN)
    assert contents_of("copy") == {}


def test_a_file_that_grows_has_no_checksum_of_its_start():
    class Appending(Bar):
        def add(self, _):
            with open("large", "ab") as file:
                file.write(b"more")

    plant(".", {"large": LARGE[: 2 * blocks.SIZE]})
    with pytest.raises(Failure, match="large changed while"):
        files.checksum("large", Appending())


def test_a_disk_of_the_archive_that_hangs_holds_up_no_other(monkeypatch):
    monkeypatch.setattr(blocks._SHARED, "get", lambda **_: pytest.fail("It waits for what a hung disk may hold."))
    drive = drives.Drive("1", ".")
    plant(drive.top, {"files/by hand": LARGE, "incoming/other": b""})
    assert drive.describe("by hand")["sha256"] == hashlib.sha256(LARGE).hexdigest()
    drive.store("by hand", io.BytesIO(LARGE), len(LARGE), bool)


def test_a_host_with_many_cores_stays_within_the_usual_limit_of_open_files(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(384))
    assert 3 * runpy.run_path(parallel.__file__)["_THREADS"] < 512


def test_a_full_disk_names_the_file_and_costs_no_buffer(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    free = blocks._SHARED.qsize()
    monkeypatch.setattr(os, "pwrite", full)
    with pytest.raises(OSError, match=r"No space left on device: 'copy/"):
        copy_all({"one": LARGE, "two": LARGE})
    assert (contents_of("copy"), blocks._SHARED.qsize()) == ({}, free)


def test_more_files_than_buffers_are_copied_with_no_other_memory():
    contents = {str(number): LARGE[number : number + 2**20 + 1] for number in range(blocks._SHARED.qsize() + 4)}
    plant(Path("source"), contents)
    tracemalloc.start()
    digests = bulk.copy(Path("source"), dict.fromkeys(contents, 2**20 + 1), Path("copy/draft"), UNSEEN)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert digests == {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
    assert peak < 2**21


@pytest.mark.parametrize("mishap", [ValueError, KeyboardInterrupt])
def test_a_failure_or_ctrl_c_stops_the_other_files_and_waits_for_them(mishap):
    begun, stopped = threading.Barrier(3, timeout=60), []

    def work(number):
        begun.wait()
        if not number and mishap is ValueError:
            raise ValueError
        if not number:
            os.kill(os.getpid(), signal.SIGUSR1)
        try:
            for _ in range(6000):
                parallel.give_up_if_in_vain()
                time.sleep(0.01)
        except Exception:
            stopped.append(number)
            raise

    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        with pytest.raises(mishap):
            parallel.each(work, range(3))
    finally:
        signal.signal(signal.SIGUSR1, before)
    assert set(stopped) >= {1, 2}


@pytest.mark.parametrize("slow_seconds", [-1, 60])
def test_a_listing_finds_what_a_walk_does_however_slow_its_server(monkeypatch, slow_seconds):
    monkeypatch.setattr(trees, "_SLOW_SECONDS", slow_seconds)
    top = plant(Path("top"), {f"{folder}/{number}": bytes(number) for folder in ("a", "a.b") for number in range(40)})
    (top / "a/empty").mkdir()
    (top / "link").symlink_to("a")
    walked, listed = [], []
    found = [(name, status.st_size) for name, status in trees.statuses(top, listed)]
    assert (found, listed) == ([each[:2] for each in trees.walk(top, empty=walked)], walked)
    (top / "a/dead").symlink_to("nowhere")
    with pytest.raises(Failure, match="leads nowhere"):
        list(trees.statuses(top, []))


@pytest.mark.slow
def test_a_drain_of_large_files_that_is_killed_at_any_step_loses_nothing():
    saved = MIXED | {"second": LARGE[::-1], ".complete": b""}
    plant(Path("local/step-1"), saved)

    def is_whole_somewhere():
        assert contents_of("pool/step-1" if Path("pool/step-1").exists() else "local/step-1") == saved

    killed_until_done(1, ["drain", "local", "pool"], is_whole_somewhere, stride=30)
    labdata("verify", "pool/step-1")
    assert not Path("local/step-1").exists()


def test_a_drain_reads_as_many_manifests_for_each_checkpoint_however_many_there_are(monkeypatch):
    read, held_at = [], pool.held_at
    monkeypatch.setattr(pool, "held_at", lambda folder: (read.append(folder), held_at(folder))[1])
    monkeypatch.setattr(to_pool, "users_of", lambda _: [])
    monkeypatch.setattr(os, "fsync", lambda _: None)
    for_each = []
    for count in (4, 24):
        for step in range(count):
            plant(Path(f"local-{count}/step-{step}"), {"weights": b"w", ".complete": b""})
        given = cli.parser().parse_args(["drain", f"local-{count}", f"pool-{count}"])
        given.verb(given)
        assert len(list(Path(f"pool-{count}").glob("step-*"))) == count
        for_each.append(len(read) / count)
        read.clear()
    assert for_each[1] < for_each[0] + 1


def test_a_pool_sees_what_other_hosts_have_done_since_it_last_looked():
    def drain(name, age):
        for path in plant(Path("local", name), {"weights": os.urandom(9), ".complete": b""}).iterdir():
            os.utime(path, (time.time() - age,) * 2)
        labdata("drain", "local", "pool")

    drain("last", 300)
    drain("step-1", 200)
    ours = pool.Pool(Path("pool"))
    assert len(ours.namesakes("last")) == 1
    drain("last", 100)
    first, second = ours.namesakes("last")
    assert (first.folder.name, second.folder.name) == (f"last.{first.save.id}", "last")
    assert ours.last_before(time.time()) == second
    assert ours.find(first.save).folder == first.folder
    first.folder.rename("pool/by hand")
    assert ours.find(first.save).folder == ours.namesakes("last")[0].folder == Path("pool/by hand")


def test_a_pool_sees_a_new_save_in_the_place_of_one_that_was_removed():
    def drain(name, age):
        for path in plant(Path("local", name), {"weights": os.urandom(9), ".complete": b""}).iterdir():
            os.utime(path, (time.time() - age,) * 2)
        labdata("drain", "local", "pool")

    drain("step-1", 300)
    drain("step-2", 200)
    ours = pool.Pool(Path("pool"))
    ours.namesakes("step-2")
    shutil.rmtree("pool/step-1")
    drain("step-1", 100)
    assert ours.last_before(time.time() - 250) is None
    ours.namesakes("step-1")
    assert ours.last_before(time.time()).save.name == "step-1"
