import shlex
import shutil
from pathlib import Path
from typing import Annotated

import typer

from mountwright import options
from mountwright.answers import answer, refuse
from mountwright.output import say

_STARTER = Path(__file__).parent.parent / "starter"


def init(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[FOLDER]", help="A new folder to write it to. By default, lab.")
    ] = None,
    inventory: Annotated[
        Path | None, typer.Option("--inventory", "-i", metavar="FOLDER", help="Another way to give FOLDER.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write a commented starter inventory."""
    if folder and inventory and folder != inventory:
        refuse("--inventory", f"FOLDER is {folder}", "Name one folder.", as_json, str(inventory))
    target = folder or inventory or Path("lab")
    try:
        if target.exists() and (target.is_file() or any(not path.name.startswith(".") for path in target.iterdir())):
            refuse(
                "FOLDER",
                "it is not an empty folder, and nothing is overwritten",
                "Name a new one.",
                as_json,
                str(target),
            )
        for source in _STARTER.rglob("*.yml"):
            copy = target / source.relative_to(_STARTER)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
    except OSError as error:
        refuse("FOLDER", f"it cannot be written ({error.strerror})", "Name another.", as_json, str(target))
    if as_json:
        answer({"folder": str(target)})
        return
    say(f"Wrote {target}. Edit its files, then run: mountwright check -i {shlex.quote(str(target))}")
