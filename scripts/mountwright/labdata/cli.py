"""The `labdata` command."""

import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from . import __version__, amounts, progress
from .archive import verbs as archive
from .checkpoints.attempts import Attempt, from_slurm
from .checkpoints.drain import Drain
from .checkpoints.latest import latest as find_latest
from .checkpoints.names import MARKER
from .checkpoints.run import Options
from .failures import Failure, WrongInput, document, explain, naming
from .places import Archived, Folder, Remote, place
from .publish import Request
from .publish import publish as publish_model
from .selection import Selection
from .settings import setting
from .shards.pack import pack as pack_tree
from .staging.cache import Cache
from .staging.stage import stage as stage_copy
from .trees import is_inside
from .verbs import Verbs, deadline_option, number
from .verify import verify as verify_place

_PLACES = "a folder, s3://BUCKET/PATH, an rclone REMOTE:PATH"


def _folder(written: str) -> Path:
    if not isinstance(found := place(written), Folder):
        raise WrongInput(f"{written} is not a folder, and one belongs here. Write ./{written} if it is meant as one.")
    return found.path


def _store(written: str) -> Folder | Remote:
    if isinstance(found := place(written), Archived):
        raise WrongInput("The archive has no redundancy, so it takes no checkpoints. Use the object store.")
    return found


def pack(given: Namespace) -> None:
    """Turn a tree of small files into WebDataset shards."""
    if given.shard_size < 1024:
        raise WrongInput("No sample fits a shard that small. Give --shard-size a unit, such as 500MB.")
    seed = 0 if given.shuffle and given.seed is None else given.seed
    chosen = Selection(given.source, given.include, given.exclude)
    made = pack_tree(chosen, given.target, given.shard_size, seed, given.extension == "first")
    counts = f"Files: {made.details['files']}. Samples: {made.details['samples']}. Shards: {len(made.entries)}"
    progress.note(f"{counts}, with {amounts.shown(made.size)}.")
    last = len(made.entries) - 1
    print(given.target / (f"shard-{{000000..{last:06}}}.tar" if last else "shard-000000.tar"))


def verify(given: Namespace) -> None:
    """Check shards, a checkpoint or a model against its manifest."""
    listed = verify_place(given.place)
    print(f"All {len(listed.entries)} files match, with {amounts.shown(listed.size)}.")


def stage(given: Namespace) -> None:
    """Copy a data set to the local disk, and print its folder. After `--`, run a command with {} as that folder."""
    copy, handle = stage_copy(given.source, Cache(given.cache, given.limit), given.verify)
    if not given.command:
        copy.hold_for_this_job()
        print(copy.data)
        return
    os.set_inheritable(handle, True)
    words = _with_folder(given.command, copy.data)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    with naming(words[0]):
        os.execvpe(words[0], words, {**os.environ, "LABDATA_DIR": str(copy.data)})


def _with_folder(command: list[str], folder: Path) -> list[str]:
    """In `{}`, `{}/PATH` and `env NAME={}`. Anywhere else the braces are the command's own, as in JSON or code."""
    words: list[str] = []
    is_for_env = command[0] == "env"
    for word in command:
        is_for_env = is_for_env and (not words or "=" in word)
        name, value = word.split("=", 1) if is_for_env and words else ("", word)
        if value == "{}" or value.startswith("{}/"):
            words.append(f"{name}={folder}{value[2:]}" if name else f"{folder}{value[2:]}")
        else:
            words.append(word)
    return words


def release(given: Namespace) -> None:
    """End this script's hold on a staged copy, so that it can be evicted."""
    Cache(given.cache, None).release(str(given.source))


def _attempt(given: Namespace) -> Attempt:
    attempt = Attempt(given.attempt) if given.attempt else from_slurm()
    if (given.hosts or 1) > 1 and not attempt.id:
        raise WrongInput("--hosts counts the hosts of one try of a job. Name that with --attempt, the same on each.")
    return replace(attempt, hosts=given.hosts or attempt.hosts)


def _marker(written: str) -> str:
    if not is_inside(name := written.removeprefix("./")):
        raise WrongInput(f"{written!r} is no file in a checkpoint's folder. Give --marker a name such as DONE.")
    return name


def drain(given: Namespace) -> None:
    """Move complete checkpoints from the local disk to the pool, and older ones on to the object store."""
    settle = (30 if given.watch else 0) if given.settle is None else given.settle
    options = Options(
        given.keep,
        given.keep_local,
        given.marker,
        settle,
        _attempt(given),
        is_starting=given.starting,
        is_watching=given.watch,
        is_ending=bool(given.wait) and not given.watch,
    )
    job = Drain(given.local, given.pool, given.store, options, given.runs)
    if given.watch:
        job.watch(given.interval or 1)
    job.once(given.wait)


def latest(given: Namespace) -> None:
    """Print the newest complete checkpoint."""
    if found := find_latest(given.places, given.marker, given.verify):
        print(found)
    elif not given.or_nothing:
        raise Failure("There is no complete checkpoint. For a first run, pass --or-nothing.")


def publish(given: Namespace) -> None:
    """Add a model to the library, from a folder or the Hugging Face hub, and print its folder."""
    if not (library := given.library or os.environ.get("MODEL_LIBRARY") or setting("library")):
        raise WrongInput("This host has no model library. Name its folder with --library.")
    request = Request(given.source, given.name, given.revision, given.include, given.exclude, given.replace)
    print(publish_model(request, Path(library)))


def _declare_data_sets(verbs: Verbs) -> None:
    own = verbs.add(pack)
    own.add_argument("source", type=_folder, metavar="SRC", help="the folder of small files")
    own.add_argument("target", type=_folder, metavar="DEST", help="the folder for the shards")
    own.add_argument(
        "--shard-size",
        type=amounts.size,
        default=10**9,
        metavar="SIZE",
        help="the largest size of a shard (default: 1GB)",
    )
    own.add_argument("--shuffle", action="store_true", help="mix the samples, with seed 0 unless --seed is given")
    own.add_argument("--seed", type=number(0), help="mix the samples, in the order that this number gives")
    own.add_argument("--exclude", action="append", default=[], metavar="GLOB", help="files or folders to leave out")
    own.add_argument(
        "--include", action="append", default=[], metavar="GLOB", help="hidden files to pack too, such as '.z*'"
    )
    dot = "the dot at which a file's extension starts; with `first`, a.png and a.seg.png are one sample (default: last)"
    own.add_argument("--extension", choices=["last", "first"], default="last", help=dot)
    verbs.add(verify).add_argument("place", type=place, metavar="PLACE", help=f"{_PLACES} or archive:PATH")
    staging = verbs.add(stage)
    staging.add_argument(
        "--limit",
        type=amounts.size,
        metavar="SIZE",
        help="the most space that the cache may use (default: half of its disk)",
    )
    staging.add_argument(
        "--verify", action="store_true", help="check the checksums even of a copy that is already staged"
    )
    for own in (staging, verbs.add(release)):
        own.add_argument("source", type=place, metavar="SOURCE", help=f"{_PLACES} or archive:PATH")
        own.add_argument(
            "--cache", type=_folder, metavar="FOLDER", help="the cache's folder (default: /var/tmp/labdata-UID)"
        )


def _declare_checkpoints(verbs: Verbs) -> None:
    own = verbs.add(drain)
    own.add_argument("local", type=_folder, metavar="LOCAL", help="the folder that training saves in")
    own.add_argument("pool", type=_folder, metavar="POOL", help="the run's folder on a share")
    own.add_argument(
        "--store",
        type=_store,
        metavar="PLACE",
        help=f"where older checkpoints go: {_PLACES} (default: all stay in POOL)",
    )
    own.add_argument(
        "--keep",
        type=number(1),
        default=3,
        metavar="N",
        help="how many of the newest checkpoints stay in POOL (default: 3)",
    )
    own.add_argument(
        "--keep-local",
        type=number(0),
        default=0,
        metavar="N",
        help="how many of the newest also stay in LOCAL (default: 0)",
    )
    own.add_argument("--runs", action="store_true", help="LOCAL holds a folder for each run")
    own.add_argument(
        "--attempt", metavar="ID", help="a name for this start of the job, the same on each host (default: from Slurm)"
    )
    own.add_argument("--hosts", type=number(1), metavar="N", help="how many hosts the job has (default: from Slurm)")
    when = own.add_mutually_exclusive_group()
    when.add_argument("--starting", action="store_true", help="before training: clear away what earlier attempts left")
    when.add_argument("--watch", action="store_true", help="during training: go on until stopped")
    after = "after training: wait for the other hosts, and fail if anything is not drained"
    own.add_argument("--wait", type=amounts.seconds, default=0, metavar="TIME", help=after)
    own.add_argument(
        "--interval",
        type=amounts.seconds,
        default=10,
        metavar="TIME",
        help="how often --watch looks for checkpoints (default: 10s)",
    )
    quiet = "how long a checkpoint must be unchanged before it is moved (default: 30s with --watch, else 0)"
    own.add_argument("--settle", type=amounts.seconds, metavar="TIME", help=quiet)
    finding = verbs.add(latest)
    finding.add_argument("places", type=_store, nargs="+", metavar="PLACE", help=_PLACES)
    finding.add_argument("--verify", action="store_true", help="compare checksums, and not only sizes")
    finding.add_argument("--or-nothing", action="store_true", help="print nothing and succeed if none was ever saved")
    for each in (own, finding):
        last = f"the file that marks a checkpoint as complete; known trainers need none (default: {MARKER})"
        each.add_argument("--marker", type=_marker, default=MARKER, metavar="NAME", help=last)


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="labdata",
        description="Move data sets, checkpoints and models between shared storage and this machine.",
        epilog="The exit status is 0 for success, 1 for a fault, and 2 for wrong input.",
    )
    top.add_argument("--version", action="version", version=__version__)
    _declare_data_sets(verbs := Verbs(top))
    _declare_checkpoints(verbs)
    own = verbs.add(publish)
    own.add_argument("source", metavar="SOURCE", help="a folder, or a name such as google/flan-t5-small")
    own.add_argument("--name", help="the name that people load it by (default: the hub's name, or lab/FOLDER)")
    own.add_argument("--library", type=_folder, metavar="FOLDER", help="the library's folder (default: $MODEL_LIBRARY)")
    own.add_argument("--revision", default="main", help="a branch, tag or commit (default: main)")
    own.add_argument(
        "--replace", action="store_true", help="replace a model of this name that came from another source"
    )
    only = "only these files; a hidden file is taken only if named with its dot"
    own.add_argument("--include", action="append", default=[], metavar="GLOB", help=only)
    own.add_argument("--exclude", action="append", default=[], metavar="GLOB", help="files or folders to leave out")
    archive.declare(verbs.parsers.add_parser("archive", help="Put, get, list and sign files in the archive."))
    return top


def _end(code: int, message: str = "") -> NoReturn:
    """At once, since transfers in other threads are safe to cut short."""
    if message:
        progress.note(message)
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(code)


def main() -> None:
    words = sys.argv[1:]
    cut = words.index("--") if words[:1] == ["stage"] and "--" in words else len(words)
    as_json = "--json" in words[:cut]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(errors="surrogateescape")  # type: ignore[union-attr]
    try:
        # The deadline first, since resolving a folder on a dead share hangs too.
        progress.end_when_stalled(deadline_option().parse_known_args(words[:cut])[0].timeout or 1, as_json)
        given = parser().parse_args(words[:cut], Namespace(command=words[cut + 1 :]))
        given.verb(given)
    except KeyboardInterrupt:
        _end(130, "" if "--watch" in words[:cut] else "Interrupted. Run it again to go on.")
    except BrokenPipeError:
        _end(141)
    except (Failure, OSError) as error:
        if as_json:
            print(document(error))
        _end(getattr(error, "code", 1), explain(error))
