import shlex
import shutil
from pathlib import Path
from typing import Annotated

import typer

from mountwright.output import refuse, say

_STARTER = Path(__file__).parent.parent / "starter"


def init(
    folder: Annotated[Path | None, typer.Argument(help="Where to write it; by default, lab.")] = None,
    inventory: Annotated[
        Path | None, typer.Option("--inventory", "-i", help="The same, as other verbs take it.")
    ] = None,
) -> None:
    """Write a commented starter inventory."""
    target = folder or inventory or Path("lab")
    try:
        if target.exists() and (target.is_file() or any(not path.name.startswith(".") for path in target.iterdir())):
            refuse(f"{target} is not an empty folder, and nothing in it is overwritten. Name a new folder.")
        for source in _STARTER.rglob("*.yml"):
            copy = target / source.relative_to(_STARTER)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
    except OSError as error:
        refuse(f"{target} cannot be written: {error.strerror}. Name another folder.")
    say(f"Wrote {target}. Edit its files, then run: mountwright check -i {shlex.quote(str(target))}")
