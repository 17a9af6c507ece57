"""The verbs of `labdata archive`."""

import hashlib
import json
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator, Set
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import accumulate
from pathlib import Path

from .. import amounts, files, manifest, progress
from ..access import access_of
from ..failures import Failure, WrongInput, some
from ..locks import workshop
from ..manifest import Manifest
from ..trees import Found, walk
from ..verbs import Verbs, number
from .client import Archive
from .protocol import Record, require_name

_MOST_PARTS = 100
"""Each takes a request of the writer, and a row in every reader's answer."""


def declare(parser: ArgumentParser) -> None:
    verbs = Verbs(parser)
    for function, source, target in ((put, "SOURCE", "NAME"), (get, "NAME", "TARGET")):
        own = verbs.add(function)
        own.add_argument("source", metavar=source)
        own.add_argument("target", metavar=target)
        own.add_argument(
            "--transfers",
            type=number(1),
            default=4,
            metavar="N",
            help="how many files to transfer at once (default: 4)",
        )
        if function is put:
            own.add_argument(
                "--public", action="store_true", help="store private files too, though everyone can read the archive"
            )
    own = verbs.add(list_files, "list")
    own.add_argument("prefix", nargs="?", default="", metavar="PREFIX")
    own.add_argument("--json", action="store_true", help="print JSON, with each file's size, checksum and drive")
    own = verbs.add(sign)
    own.add_argument("names", nargs="+", metavar="NAME")
    own.add_argument(
        "--expires",
        type=amounts.seconds,
        default=3600,
        metavar="TIME",
        help="how long the addresses work, such as 90s or 7d (default: 1h)",
    )
    own = verbs.add(lost)
    own.add_argument("--json", action="store_true", help="print JSON, with each file's size, checksum and drive")
    verbs.add(forget)
    verbs.add(accept).add_argument("name", metavar="NAME", help="the folder in the archive")
    verbs.add(drives).add_argument("--json", action="store_true", help="print JSON")
    verbs.add(rebuild)


def _name(written: str) -> str:
    return written.removeprefix("archive:").strip("/")


def _all(jobs: Iterable[Callable[[], object]], transfers: int) -> list[object]:
    threads = ThreadPoolExecutor(transfers)
    try:
        return list(threads.map(lambda job: job(), jobs))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _files_in(source: Path, empty: list[str] | None = None) -> list[Found]:
    if not source.is_file():
        return list(walk(source, empty=empty))
    status = source.stat()
    return [Found(source.name, status.st_size, status.st_mtime_ns, status.st_ctime_ns, access_of(source))]


def _new_parts(top: str, new: Set[str], stored: Set[str]) -> set[str]:
    """The uppermost folders and files that the archive lacks. What lies beside them can be read meanwhile."""

    def way_to(name: str) -> Iterator[str]:
        return accumulate(name.removeprefix(f"{top}/").split("/"), "{}/{}".format, initial=top)

    known = {step for name in stored for step in way_to(name)}
    parts = {next((step for step in way_to(name) if step not in known), name) for name in new}
    return parts if len(parts) <= _MOST_PARTS else {os.path.commonpath(list(parts))}


def put(given: Namespace) -> None:
    """Store a file or a folder. A file that is there already is checked, and never gets other contents."""
    archive, source, top = Archive.configured(), Path(given.source), _name(given.target)
    empty: list[str] = []
    before = _files_in(source, empty)
    if source.is_file():
        chosen = {f"{top}/{source.name}".lstrip("/") if given.target.endswith("/") else top: source}
    else:
        chosen = {f"{top}/{each.name}": source / each.name for each in before}
    if not (names := {require_name(name) for name in chosen}):
        raise WrongInput(f"{source} holds no file. Check the name, and that its share is mounted.")
    if not given.public and (private := [each.name for each in before if not each.access.is_public]):
        raise WrongInput(f"Not everyone can read {some(private)}, and everyone can read the archive. Pass --public.")
    put_id = hashlib.sha256("\n".join(sorted(names)).encode()).hexdigest()[:12]
    stored = {each["name"] for each in archive.listing(f"{top}/")} if source.is_dir() else set()
    with progress.bar(f"Storing {source}", sum(path.stat().st_size for path in chosen.values())) as bar:

        def store(some_names: Set[str]) -> list[object]:
            jobs = (partial(archive.put, path, name, bar) for name, path in chosen.items() if name in some_names)
            return _all(jobs, given.transfers)

        # So that a put under the name of other contents fails before it has added to them.
        results, new = store(names & stored), names - stored
        for part in _new_parts(top, new, stored) if source.is_dir() else ():
            archive.begin_put(part, put_id)
        # The manifest first, since it tells `stage` that the rest is yet to come.
        first = new & {f"{top}/{manifest.NAME}"}
        results += store(first) + store(new - first)
    if _files_in(source) != before:
        raise Failure(f"{source} changed while it was stored. Put it under a new name once nothing writes to it.")
    if source.is_dir():
        if others := [each["name"] for each in archive.listing(f"{top}/") if each["name"] not in names]:
            progress.note(f"{top} also has {some(others)}, which {source} does not.")
        # It has taken over all that an earlier put brought, whatever else that one meant to bring.
        archive.end_put(top, "" if stored and not others else put_id)
    if empty:
        progress.note(f"Empty folders are left out: {some(empty)}")
    print(f"Stored: {results.count(True)}. There already: {results.count(False)}.")


def accept(given: Namespace) -> None:
    """Let a folder be read as it is, though its put was cut short."""
    if not Archive.configured().end_put(name := _name(given.name)):
        raise WrongInput(f"No put of {name} is unfinished. Name the folder as the error of `get` or `stage` does.")


def get(given: Namespace) -> None:
    """Fetch a file or a folder, and verify it."""
    archive, name, target = Archive.configured(), _name(given.source), Path(given.target).absolute()
    if record := archive.find(name):
        is_folder = target.is_dir() or given.target.endswith("/")
        chosen = {target / Path(name).name if is_folder else target: record}
    else:
        chosen = {target / each["name"][len(name) + 1 :]: each for each in archive.folder(f"{name}/")}
    if not chosen:
        raise WrongInput(f"The archive has nothing named {name}. See `labdata archive list`.")
    if record or target.exists():
        _fetch(archive, name, chosen, given.transfers)
        if not record:
            _require_whole(name, target, chosen.keys())
        return
    with workshop(target) as work:
        draft = work / "files"
        chosen = {draft / path.relative_to(target): each for path, each in chosen.items()}
        _fetch(archive, name, chosen, given.transfers)
        _require_whole(name, draft, chosen.keys())
        files.move(draft, target)


def _require_whole(name: str, folder: Path, fetched: Set[Path]) -> None:
    listed = Manifest.of(folder) if folder / manifest.NAME in fetched else None
    if listed and (wrong := listed.damage(folder, read=False)):
        raise Failure(f"{name} is not whole in the archive: {some(wrong.values())}. Put it again.")
    there = (Path(inner, own) for inner, _, names in os.walk(folder) for own in names)
    others = (str(path.relative_to(folder)) for path in there if path not in fetched)
    if added := Manifest("archive").added(others):
        raise Failure(f"{name} is fetched, and {folder} also has {some(added)}. Move that away, or name a new folder.")


def _fetch(archive: Archive, name: str, chosen: dict[Path, Record], transfers: int) -> None:
    with progress.bar(f"Fetching {name}", sum(each["bytes"] for each in chosen.values())) as bar:
        _all((partial(archive.get, each["name"], path, bar) for path, each in chosen.items()), transfers)


def _print(records: Iterable[Record], as_json: bool) -> None:
    if as_json:
        print(json.dumps({"ok": True, "files": list(records)}, indent=2))
        return
    for record in records:
        print(record["name"])


def list_files(given: Namespace) -> None:
    """Print the names that start with a prefix."""
    _print(Archive.configured().listing(given.prefix.removeprefix("archive:").lstrip("/")), given.json)


def sign(given: Namespace) -> None:
    """Print an address for each file, which any HTTP client can read until it expires."""
    archive = Archive.configured()
    print("\n".join([archive.require(_name(name), given.expires)["url"] for name in given.names]))


def lost(given: Namespace) -> None:
    """Print the files whose disk is dead or gone."""
    _print(Archive.configured().ask("GET", "lost"), given.json)


def forget(_: Namespace) -> None:
    """Take all lost files out of the catalogue. Save the list of `lost` first."""
    for drive in Archive.configured().ask("POST", "forget"):
        print(f"Forgot the drive that was in slot {drive['slot']} of {drive['server']}.")


def drives(given: Namespace) -> None:
    """Show each disk's free space, or its fault."""
    (health,) = Archive.configured().ask("GET", "health")
    lines = [
        f"{each['server']} slot {each['slot']}: "
        + (each.get("fault") or f"{amounts.shown(each['free'])} of {amounts.shown(each['size'])} free")
        for each in sorted(health["drives"], key=lambda each: (each["server"], int(each["slot"])))
    ]
    lines += [f"{server}: {said}" for server, said in health["silent"].items()]
    is_whole = not health["silent"] and not any("fault" in each for each in health["drives"])
    if not given.json:
        print("\n".join(lines))
    if not is_whole:
        raise Failure("Some drives are out of reach. `labdata archive lost` lists their files.", findings=health)
    if given.json:
        print(json.dumps({"ok": True, **health}, indent=2))


def rebuild(_: Namespace) -> None:
    """Read the catalogue from the disks again. Files on a dead disk stay in it, as lost."""
    faults = []
    with progress.bar("Reading the disks", None, " files") as bar:
        for record in Archive.configured().ask("POST", "index", everything=True):
            bar.add(record.get("files", 0))
            faults += [record["fault"]] if "fault" in record else []
            if "gone" in record:
                print(f"No longer on its disk: {record['gone']}")
    if faults:
        raise Failure("\n".join(faults))
