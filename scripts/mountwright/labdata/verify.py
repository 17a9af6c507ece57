"""Compare a place with its manifest."""

from . import manifest, progress
from .failures import Failure, WrongInput
from .manifest import Manifest
from .places import Archived, Folder, Remote


def verify(place: Folder | Remote | Archived) -> Manifest:
    if not (listed := place.manifest()):
        raise WrongInput(f"{place} has no {manifest.NAME}. Name a folder that labdata has written.")
    if isinstance(place, Folder):
        wrong = list(listed.damage(place.path).values())
    else:
        with progress.bar(f"Verifying {place}", listed.size) as bar:
            wrong = place.damage(listed, bar)
    # A loader would read a stray shard with the rest.
    strays = sorted(place.listing().keys() - {*listed.entries, manifest.NAME})
    wrong += [f"{name} is not in the manifest" for name in strays if listed.kind == "shards" and name.endswith(".tar")]
    if wrong:
        raise Failure("\n".join([*wrong, f"{place} does not match its manifest. Make or copy it anew."]))
    if strays:
        progress.note(f"{len(strays)} other files, such as {strays[0]}, are not in the manifest and were not checked.")
    return listed
