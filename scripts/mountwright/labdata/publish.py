"""Add a model to the library, in the layout of a Hugging Face cache. No earlier revision is ever changed or removed."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from . import files, hub, manifest, progress
from .failures import Failure, WrongInput, some
from .locks import workshop
from .manifest import Manifest
from .trees import is_inside, matcher, require_folder, walk

_NAME = re.compile(r"(?!.*(--|\.\.))(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", re.ASCII)
_PRIVATE = [".git", ".cache", ".huggingface", ".env", ".netrc", ".git-credentials", "token", "stored_tokens"]
_TOKEN = re.compile(rb"hf_[A-Za-z0-9]{34}(?![A-Za-z0-9])")
_MOST_SEARCHED = 2**25


def publish(
    source: str, name: str | None, library: Path, revision: str, include: Sequence[str], exclude: Sequence[str]
) -> Path:
    from_hub = not os.path.exists(source)
    if from_hub and not _NAME.fullmatch(source):
        raise WrongInput(f"{source} is neither a folder nor a model on the hub, such as google/flan-t5-small.")
    name = name or (source if from_hub else f"lab/{Path(source).resolve().name}")
    if not _NAME.fullmatch(name) or not is_inside(revision):
        raise WrongInput(f"{name} at {revision} cannot be loaded by that name. Give --name, like lab/my-model.")
    require_folder(library)
    os.umask(0o022)
    # The library may be a whole HF_HOME that was filled by hand.
    model = (library / "hub" if (library / "hub").is_dir() else library) / hub.folder_name(name)
    with workshop(model) as work:
        work.mkdir(mode=0o700, exist_ok=True)
        folder = hub.download(source, revision, include, exclude, work / "hub") if from_hub else Path(source)
        files.remove_tree(work / "model")
        draft = work / "model/snapshots/new"
        listed = _gather(folder, draft, _chosen(folder, *(([], []) if from_hub else (include, exclude))), from_hub)
        commit = folder.name if from_hub else hashlib.sha1(json.dumps(listed.entries).encode()).hexdigest()
        listed.details = {"name": name, "source": source if from_hub else "a folder", "revision": commit}
        _install(draft, listed, model, commit, revision)
    return model / "snapshots" / commit


def _chosen(folder: Path, include: Sequence[str], exclude: Sequence[str]) -> dict[str, int]:
    is_private, is_excluded, is_included, left_out = matcher(_PRIVATE), matcher(exclude), matcher(include or ["*"]), []

    def skip(name: str) -> bool:
        if is_private(name):
            left_out.append(name)
        return is_private(name) or is_excluded(name) or name == manifest.NAME

    chosen = {each.name: each.size for each in walk(folder, skip) if is_included(each.name)}
    if left_out:
        progress.note(f"Left out, since they can hold a token: {some(left_out)}")
    if not chosen:
        raise WrongInput(f"{folder} holds no file to publish. Check the name and --include.")
    for name in (name for name, size in chosen.items() if size <= _MOST_SEARCHED):
        content = (folder / name).read_bytes()
        if _TOKEN.search(content):
            raise WrongInput(f"{name} holds a Hugging Face token. Take it out, or pass --exclude {name}.")
        if content.startswith(b"version https://git-lfs.github.com/spec/"):
            raise WrongInput(f"{name} is a Git LFS pointer, and not the file. Run `git lfs pull` in {folder}.")
    return chosen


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
    refs = [revision] * (revision != commit) + ["main"] * (revision != "main" and not (model / "refs/main").exists())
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
            with files.aside(ref, model) as draft:
                files.write(iter([commit.encode()]), draft)
                draft.chmod(0o644)
            ref.parent.chmod(0o755)
