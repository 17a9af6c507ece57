"""Read the `.metadata` of torch.distributed.checkpoint. It is a pickle, so nothing that it names is imported or run."""

import io
import pickle
from typing import Any

from ..failures import Failure
from ..trees import is_inside

METADATA, SUFFIX = ".metadata", ".distcp"


class _Anything:
    """Stands for every class and function, and keeps only the state that it is given."""

    def __init__(self, *_: object, **__: object) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, *_: object) -> None:
        pass

    def extend(self, _: object) -> None:
        pass


class _Reader(pickle.Unpickler):
    def find_class(self, *_: str) -> type:
        return _Anything


def sizes(metadata: bytes, place: object) -> dict[str, int]:
    """The least size of each rank's file."""
    found: dict[str, int] = {}
    try:
        for piece in _Reader(io.BytesIO(metadata)).load().state["storage_data"].values():
            name = piece.state["relative_path"]
            found[name] = max(found.get(name, 0), int(piece.state["offset"] + piece.state["length"]))
        if found and all(map(is_inside, found)):
            return found
    except Exception:  # a damaged pickle can raise anything
        pass
    raise Failure(f"{place}/{METADATA} is not as torch.distributed.checkpoint writes it. Use a marker file instead.")
