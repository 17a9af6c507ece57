"""Add a model to the library, in the layout of a Hugging Face cache. No earlier revision is ever changed or removed."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import files, formats, hub, manifest, progress
from .credentials import credential_in
from .failures import Failure, WrongInput, some
from .locks import workshop
from .manifest import Manifest
from .selection import Selection
from .trees import is_inside, matcher, require_folder, walk

# As huggingface_hub checks a name before it looks for it.
_NAME = re.compile(r"(?!.*(--|\.\.|\.git$))(\w[\w.-]{0,95}\b/)?\w[\w.-]{0,95}\b", re.ASCII)
_COMMIT = re.compile("[0-9a-f]{40}")
_TOKEN_FILES = ["token", "stored_tokens"]
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


@dataclass
class Request:
    source: str
    name: str | None
    revision: str
    include: Sequence[str]
    exclude: Sequence[str]
    may_replace: bool


def publish(request: Request, library: Path) -> Path:
    source, revision = request.source, request.revision
    from_hub = not os.path.exists(source)
    if from_hub and not _NAME.fullmatch(source):
        raise WrongInput(f"{source} is neither a folder nor a model on the hub, such as google/flan-t5-small.")
    name = request.name or (source if from_hub else f"lab/{Path(source).resolve().name}")
    if not _NAME.fullmatch(name):
        raise WrongInput(f"Nothing can be loaded by the name {name}. Give --name, like lab/my-model.")
    if not is_inside(revision) or (_COMMIT.fullmatch(revision) and not from_hub):
        raise WrongInput(f"Nothing can be loaded at the revision {revision}. Give --revision a name, like v2.")
    require_folder(library)
    os.umask(0o022)
    model = _folder_for(name, library)
    with workshop(model) as work:
        files.remove_tree(work / "model")
        draft = work / "model/snapshots/new"
        if from_hub:
            folder = hub.download(source, revision, request.include, request.exclude, work / "hub")
            listed = _gather(folder, draft, {each.name: each.size for each in walk(folder)}, from_hub)
            commit, details = folder.name, {"source": source}
        else:
            listed = _from_folder(request, draft)
            commit = hashlib.sha1(json.dumps(listed.entries).encode()).hexdigest()
            details = {"source": "a folder", "origin": _origin(Path(source))}
        listed.details = details | {"name": name, "revision": commit}
        if not request.may_replace:
            _require_same_model(model, listed, revision)
        _install(draft, listed, model, commit, revision)
    if _commit_at(model, "main") != commit:
        progress.note(f"By default {name} loads another revision. Load this one with revision={revision!r}.")
    return model / "snapshots" / commit


def _folder_for(name: str, library: Path) -> Path:
    """The library may be a whole HF_HOME that was filled by hand."""
    at_top, in_hub = library / hub.folder_name(name), library / "hub" / hub.folder_name(name)
    return in_hub if in_hub.exists() or (in_hub.parent.is_dir() and not at_top.exists()) else at_top


def _origin(folder: Path) -> str:
    """Tells whose folder a model came from, without showing everyone the path."""
    return hashlib.sha256(os.fsencode(f"{os.getuid()} {folder.resolve()}")).hexdigest()[:16]


def _commit_at(model: Path, revision: str) -> str | None:
    ref = model / "refs" / revision
    return ref.read_text().strip() if ref.is_file() else None


def _require_same_model(model: Path, listed: Manifest, revision: str) -> None:
    """A name moves on by itself only to a later state of the same folder, or of the same model on the hub."""
    new, name = listed.details, listed.details["name"]
    if (commit := _commit_at(model, revision)) in (None, new["revision"]):
        return
    earlier = Manifest.of(model / "snapshots" / str(commit))
    old = earlier.details if earlier else {"source": name}  # a download by hand
    if (old.get("source"), old.get("origin")) != (new["source"], new.get("origin")):
        raise WrongInput(
            f"The library has a model named {name} from another source, and people may load it. "
            "Give this one another --name, or pass --replace."
        )


def _from_folder(request: Request, draft: Path) -> Manifest:
    folder = Path(request.source)
    selection = Selection(folder, request.include, request.exclude)
    # A pattern that names a hidden file adds it, and any other narrows the choice.
    narrowing = [pattern for pattern in request.include if "/." not in f"/{pattern}"]
    is_included, is_token = matcher([*(narrowing or ["*"]), *request.include]), matcher(_TOKEN_FILES)
    chosen = {each.name: each.size for each in selection.listed() if is_included(each.name)}
    if tokens := list(filter(is_token, chosen)):
        progress.note(f"Left out, since they can hold a token: {some(tokens)}")
    chosen = {name: size for name, size in chosen.items() if name not in (*tokens, manifest.NAME)}
    _require_loadable(folder, chosen)
    with progress.bar("Searching for keys", sum(chosen.values())) as bar:
        for name in chosen:
            if kind := credential_in(folder / name, bar):
                raise WrongInput(f"{name} holds {kind}. Take it out, or pass --exclude {name}.")
    listed = _gather(folder, draft, chosen, from_hub=False)
    selection.require_unchanged()
    return listed


def _require_loadable(folder: Path, chosen: dict[str, int]) -> None:
    if not chosen:
        raise WrongInput(f"{folder} holds no file to publish. Check the name and --include.")
    models = [Path(name).parent for name in chosen if Path(name).name in formats.CONFIGS]
    if models and Path() not in models:
        raise WrongInput(
            f"{folder} has no config.json, so it would not load. Name the model, as {folder / models[-1]}."
        )
    for name in chosen:
        with open(folder / name, "rb") as file:
            if file.read(len(_LFS_POINTER)) == _LFS_POINTER:
                raise WrongInput(f"{name} is a Git LFS pointer, and not the file. Run `git lfs pull` in {folder}.")
        if formats.is_cut_short(folder / name):
            raise WrongInput(f"{name} is cut short, so it would not load. Save or copy it again.")
        if name.endswith(formats.INDEX):
            shards = {str(Path(name).parent / shard) for shard in formats.shards_in(folder / name)}
            if missing := sorted(shards - chosen.keys()):
                raise WrongInput(f"{name} lists {some(missing)}. Add what is missing, or pass --exclude {name}.")
    if gap := formats.gap_in(name for name in chosen if name.endswith(formats.WEIGHTS)):
        raise WrongInput(f"{folder} would not load, since {gap}. Add what is missing, or pass --exclude.")


def _gather(folder: Path, draft: Path, chosen: dict[str, int], from_hub: bool) -> Manifest:
    listed = Manifest("model")
    draft.mkdir(parents=True)
    files.require_space(draft, 0 if from_hub else sum(chosen.values()))
    with progress.bar("Publishing", sum(chosen.values())) as bar:
        for name in chosen:
            if from_hub:
                hub.require_as_published(folder / name, digest := files.checksum(folder / name, bar))
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                os.link((folder / name).resolve(), draft / name)
            else:
                digest = files.copy(folder / name, draft / name, bar)
            (draft / name).chmod(0o644)
            listed.entries[name] = {"bytes": (draft / name).stat().st_size, "sha256": digest}
    return listed


def _install(draft: Path, listed: Manifest, model: Path, commit: str, revision: str) -> None:
    """The ref comes last, since it is what a load by name follows."""
    top, snapshot = draft.parent.parent, model / "snapshots" / commit
    listed.save(draft)
    (draft / manifest.NAME).chmod(0o644)
    # A default ACL of the library would outrank the umask.
    for folder in [top, *filter(Path.is_dir, top.rglob("*"))]:
        folder.chmod(0o755)
    refs = [] if revision == commit else [revision]
    if not _commit_at(model, "main"):
        refs.append("main")
    if not model.exists():
        draft.rename(draft.with_name(commit))
        _point(top, refs, commit)
        files.move(top, model)
        return
    if not snapshot.exists():
        files.move(draft, snapshot)
    else:
        _complete(snapshot, draft, listed)
    _point(model, refs, commit)


def _complete(snapshot: Path, draft: Path, listed: Manifest) -> None:
    """The same commit again, perhaps with other files of it."""
    if "origin" in listed.details and (added := listed.added(listed.strays(snapshot))):
        raise Failure(f"Something has added {some(added)} to {snapshot}. Move that away, and run again.")
    for name in (wrong := listed.damage(snapshot)):
        files.move(draft / name, snapshot / name)
    earlier = Manifest.of(snapshot) or Manifest("model")
    if wrong or listed.entries.keys() - earlier.entries.keys():
        Manifest("model", earlier.entries | listed.entries, listed.details).save(snapshot, draft)
    else:
        progress.note("The library has this revision already.")


def _point(model: Path, refs: list[str], commit: str) -> None:
    for ref in (model / "refs" / name for name in refs):
        if ref.is_dir():
            raise Failure(f"{ref} is a folder. Give another --revision.")
        if not ref.exists() or ref.read_text() != commit:
            if ref.exists():
                progress.note(
                    f"{ref.name} moves on from revision {ref.read_text().strip()}, which stays in the library."
                )
            with files.aside(ref, model) as draft:
                files.write(iter([commit.encode()]), draft)
                draft.chmod(0o644)
            ref.parent.chmod(0o755)
