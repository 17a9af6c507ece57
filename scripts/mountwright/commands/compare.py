from pathlib import Path
from typing import Annotated

import typer

from ansible_collections.mountwright.storage.plugins.plugin_utils.core.spellings import BadValue
from mountwright import options, pages
from mountwright.answers import answer, refuse
from mountwright.bench import page, results, tables
from mountwright.output import print_sections, say


def compare(
    before: Annotated[Path, typer.Argument(metavar="BEFORE", help="The JSON file of the earlier result.")],
    after: Annotated[Path, typer.Argument(metavar="AFTER", help="The JSON file of the later result.")],
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a page with charts.")] = None,
    as_json: options.Json = False,
) -> None:
    """Compare two results of `mountwright bench`."""
    old, new = _load(before, "BEFORE", as_json), _load(after, "AFTER", as_json)
    if html:
        pages.save(html, page.render_comparison(old, new), as_json)
    if as_json:
        tests = [
            {"name": second.name, "clients": second.clients, "ratio": tables.ratio(first, second)}
            | {"before": first.total.model_dump(), "after": second.total.model_dump()}
            for first, second in tables.pairs(old, new)
        ]
        warnings = [{"message": caution} for caution in tables.cautions(old, new)]
        answer({"tests": tests, "emulated": old.emulated or new.emulated, "warnings": warnings})
        return
    print_sections([tables.comparison(old, new)])
    for caution in tables.cautions(old, new):
        say(caution, "yellow")


def _load(path: Path, argument: str, as_json: bool) -> results.Result:
    try:
        return results.load(path)
    except BadValue as bad:
        refuse(argument, bad.reason, bad.fix, as_json, str(path))
