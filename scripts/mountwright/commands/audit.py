import json
from collections.abc import Callable
from datetime import datetime
from typing import Annotated, TypeVar, cast, get_args
from urllib.parse import quote

import typer

from ansible_collections.mountwright.storage.plugins.module_utils.audit.events import Action
from ansible_collections.mountwright.storage.plugins.module_utils.audit.questions import Question
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.spellings import BadValue
from ansible_collections.mountwright.storage.plugins.plugin_utils.lab import Lab
from mountwright.answers import answer, refuse, require_plan
from mountwright.audit.periods import period
from mountwright.audit.questions import log_folders, subjects_by_host
from mountwright.audit.report import Report
from mountwright.commands.remote import Reach, reaches_hosts, split, summarise
from mountwright.output import FAULT, note, say
from mountwright.results import Outcome

Value = TypeVar("Value")
_IN_A_TABLE, _IN_A_FILE = 50, 100_000
_ACTIONS: tuple[Action, ...] = get_args(Action)
_MEANINGS: dict[str, tuple[Action, ...]] = {
    **{action: (action,) for action in _ACTIONS},
    "read": ("read", "read-write", "copy"),
    "write": ("write", "read-write", "create", "truncate", "copy"),
}


@reaches_hosts
def audit(
    reach: Reach,
    path: Annotated[
        str | None,
        typer.Argument(
            metavar="[PATH]", help="A file or folder as desktops see it, SHARE/FOLDER or s3://BUCKET/FOLDER."
        ),
    ] = None,
    person: Annotated[
        list[str] | None, typer.Option("--person", metavar="WHO", help="Only events of this login, UID or MinIO user.")
    ] = None,
    action: Annotated[
        list[str] | None, typer.Option("--action", metavar="ACTION", help=f"One of {', '.join(_ACTIONS)}.")
    ] = None,
    during: Annotated[
        str | None, typer.Option("--during", metavar="TIME", help="Only in this year, month (2027-03) or day.")
    ] = None,
    since: Annotated[
        str | None, typer.Option("--since", metavar="TIME", help="From this date or time, or from an age such as 7d.")
    ] = None,
    until: Annotated[
        str | None, typer.Option("--until", metavar="TIME", help="Up to the end of this date or time.")
    ] = None,
    last: Annotated[
        int | None,
        typer.Option("--last", "-n", min=1, metavar="N", help="List the last N events. The totals still count all."),
    ] = None,
    csv: Annotated[bool, typer.Option("--csv", help="Print CSV, for a spreadsheet.")] = False,
) -> None:
    """Show who touched which files, from where and when.

    It reads the logs of the shares and buckets that have `audit: true`, and changes nothing.
    """
    if csv and reach.as_json:
        refuse("--csv", "it cannot go with --json", "Choose one.", reach.as_json)
    start, end = _times(during, since, until, reach.as_json)
    actions = _actions(split(action), reach.as_json)
    planned = reach.source.plan()
    if not planned.lab or planned.problems.errors:
        require_plan(planned, reach.as_json)
    lab, plan = cast(Lab, planned.lab), planned.plan
    subjects = _read("PATH", path, lambda: subjects_by_host(lab, plan, path), reach.as_json)
    hosts = ",".join(subjects)
    reach.check(hosts, "audit", planned)
    names: dict[int | None, str] = {each["uid"]: each["user"] for each in plan["people"]}
    users = split(person)
    most = last or (_IN_A_FILE if csv or reach.as_json else _IN_A_TABLE)
    questions = {
        host: Question(
            logs=log_folders(plan["hosts"][host]),
            subjects=own,
            others_too=path is None,
            users=[*users, *(str(uid) for uid, name in names.items() if name in users)],
            actions=actions,
            since=start,
            until=end,
            last=most,
        )
        for host, own in subjects.items()
    }
    quoted = {host: quote(json.dumps(question)) for host, question in questions.items()}
    outcome = reach.run("audit", hosts, f"--extra-vars={json.dumps({'mountwright_questions': quoted})}", quiet=True)
    report = Report({name: share.mount for name, share in lab.shares.items()}, names)
    for server, finding in sorted(outcome.measured, key=lambda each: each[0]):
        report.add(server, finding)
    report.keep_last(most)
    _judge(report, outcome, must_list_all=not last and (csv or reach.as_json))
    if strangers := [
        user for user in users if not report.matched and not user.isdigit() and user not in names.values()
    ]:
        said = f"Nothing is recorded under {', '.join(strangers)}, whom the roster does not list. Check the spelling."
        outcome.warnings.append({"host": "controller", "message": said})
    _show(report, outcome, reach, csv)


def _read(option: str, given: str | None, parse: Callable[[], Value], as_json: bool) -> Value:
    try:
        return parse()
    except BadValue as error:
        refuse(option, error.reason, error.fix, as_json, found=given)


def _times(
    during: str | None, since: str | None, until: str | None, as_json: bool
) -> tuple[float | None, float | None]:
    def parsed(option: str, given: str) -> tuple[float, float]:
        return _read(option, given, lambda: period(given, datetime.now()), as_json)

    if during is not None and (since or until):
        refuse("--during", "it cannot go with --since or --until", "Choose one way.", as_json)
    start = None if since is None else parsed("--since", since)[0]
    end = None if until is None else parsed("--until", until)[1]
    if during is not None:
        start, end = parsed("--during", during)
    if start is not None and start >= min(end or float("inf"), datetime.now().timestamp()):
        option, given = ("--during", during) if during else ("--since", since)
        refuse(option, "this period is empty, or lies in the future", "Check the dates.", as_json, found=given)
    return start, end


def _actions(words: list[str], as_json: bool) -> list[Action]:
    for word in words:
        if word not in _MEANINGS:
            refuse("--action", "there is no such action", f"Use one of {', '.join(_ACTIONS)}.", as_json, found=word)
    return [action for word in words for action in _MEANINGS[word]]


def _judge(report: Report, outcome: Outcome, must_list_all: bool) -> None:
    """An answer that could be taken for the whole truth, and is not, fails."""
    said = None
    if outcome.ok and not any(log["begins"] for log in report.logs):
        said = "There is no log of this. Set `audit: true` on the share or in lab_minio, and run `mountwright apply`."
    elif must_list_all and report.matched > len(report.rows):
        fix = "Narrow the search, or give --last."
        said = f"Only the last {len(report.rows):,} of {report.matched:,} events are listed. {fix}"
    if said:
        outcome.ok = False
        outcome.failures.append({"host": "controller", "task": "audit", "message": said})


def _show(report: Report, outcome: Outcome, reach: Reach, csv: bool) -> None:
    if reach.as_json:
        answer(outcome.verdict() | report.as_json(), reach.problems)
    elif csv:
        print(report.as_csv(), end="")
        for gap in report.gaps:
            where = f"{gap['share'] or 'MinIO'} on {gap['server']}"
            note(f"gap in {where}, from {gap['since'] or 'ever'} until {gap['until']}: {gap['reason']}", "yellow")
    else:
        report.print()
        say(f"Events: {report.matched:,}, of which {len(report.rows):,} are listed. Gaps: {len(report.gaps)}.", "bold")
        if begins := [log["begins"] for log in report.logs if log["begins"]]:
            say(f"The {'log begins' if len(begins) == 1 else 'newest of these logs begins'} at {max(begins)}.")
    summarise("warning", outcome.warnings, "yellow", note)
    summarise("failed", outcome.failures, "red", note)
    if not outcome.ok:
        raise typer.Exit(FAULT)
