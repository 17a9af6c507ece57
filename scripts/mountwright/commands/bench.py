import os
import time
from pathlib import Path
from typing import Annotated

import typer

from ansible_collections.mountwright.storage.plugins.module_utils.core.files import replace
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import suggest
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.reader import Reader
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.loading import Planned
from mountwright import amounts
from mountwright.answers import answer, require_plan
from mountwright.bench import page, tables
from mountwright.bench.results import Result
from mountwright.bench.runner import Runner
from mountwright.bench.schedule import Settings, servers_of, writers_by_share
from mountwright.commands.remote import Reach, reaches_hosts, summarise
from mountwright.output import FAULT, note, print_sections, say


@reaches_hosts
def bench(
    reach: Reach,
    quick: Annotated[
        bool, typer.Option("--quick", help="Take about two minutes: test one client and then all, on 4 GiB.")
    ] = False,
    share: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The share to measure. By default, the one that most clients may write to."),
    ] = None,
    limit: Annotated[str | None, typer.Option("--limit", "-l", metavar="HOSTS", help="Use only these clients.")] = None,
    size: Annotated[
        str | None,
        typer.Option(
            metavar="SIZE", help="The size of the test data, 256 GiB by default. It should exceed the server's memory."
        ),
    ] = None,
    seconds: Annotated[
        int | None, typer.Option(min=1, max=3600, metavar="N", help="How long each test runs: 60, or 3 with --quick.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="NAME", help="Write the result to NAME.json and NAME.html.")
    ] = None,
) -> None:
    """Measure a share from all its clients at once.

    It installs and runs fio and iperf3, and slows everyone's work while it runs.
    """
    planned = reach.source.plan()
    reader = Reader(planned.problems, None)
    settings = Settings.of(quick, seconds, reader.value(amounts.size(16 * 2**20, "256GiB"), size, "--size"))
    files = _files(output or Path(time.strftime("bench-%Y%m%d-%H%M%S")), reader)
    share, clients = _choose(planned, share, limit, reader)
    if clients:
        planned.check_run([*clients, *servers_of(planned.plan, share)], "bench")
    runner = Runner(reach, *require_plan(planned, reach.as_json, "bench"), share, settings)
    result, outcome = runner.run(clients), runner.outcome
    if reach.as_json:
        answer((result.model_dump() if result else {}) | outcome.verdict(), planned.problems)
    elif result:
        _print(result)
    summarise("warning", outcome.warnings, "yellow", note)
    summarise("failed", outcome.failures, "red", note)
    if result:
        for path, text in zip(files, (result.model_dump_json(indent=2) + "\n", page.render(result)), strict=True):
            replace(path, text, 0o644)
            note(f"Wrote {path}")
    if not outcome.ok:
        raise typer.Exit(FAULT)


def _files(name: Path, reader: Reader) -> list[Path]:
    stem = name.with_suffix("") if name.suffix in (".json", ".html") else name
    files = [Path(f"{stem}.json"), Path(f"{stem}.html")]
    if os.path.isdir(name):
        reader.error("--output", "this is a folder", "Add a name for the files.", str(name))
    elif not (os.path.isdir(name.parent) and os.access(name.parent, os.W_OK)):
        reader.error("--output", "its folder is missing or cannot be written", "Choose another place.", str(name))
    for path in filter(os.path.lexists, files):
        reader.error("--output", "it exists, and no result is replaced", "Choose another name.", str(path))
    return files


def _choose(planned: Planned, share: str | None, limit: str | None, reader: Reader) -> tuple[str, list[str]]:
    if not (hosts := planned.hosts_within(limit)):
        return "", []
    writers = writers_by_share(planned.plan, sorted(hosts))
    share = share or max(writers, key=lambda name: len(writers[name]), default="")
    if share not in writers:
        reason = "a bench needs a share that active clients of this run may write to, without Kerberos or `per_user`"
        reader.error("--share", reason, suggest(share, writers, "Add one with `access: read-write`."), share)
    return share, writers.get(share, [])


def _print(result: Result) -> None:
    print_sections(tables.sections(result))
    for finding in result.findings:
        say(finding)
    if result.emulated:
        say(tables.EMULATED, "yellow")
