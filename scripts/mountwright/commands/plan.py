from pathlib import Path
from typing import Annotated

import typer

from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.lab import Plan
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import WHOLE_LAB, Problems, suggest
from ansible_collections.mountwright.storage.plugins.plugin_utils.lab import Lab
from mountwright import options, output, pages
from mountwright.answers import about_warnings, answer, how_to_acknowledge, require_plan, tell
from mountwright.commands.remote import split
from mountwright.output import Section, print_remarks, print_sections, say
from mountwright.report import page, selection, summary, tables
from mountwright.report.selection import SUMMARY

_MOST_ROWS = 40


def plan(
    inventory: options.Sources = None,
    limit: Annotated[
        str | None, typer.Option("--limit", "-l", metavar="HOSTS", help="Show only these hosts and switches.")
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="SUBJECTS", help=f"Show only these subjects: {', '.join(selection.subjects())}."),
    ] = None,
    in_full: Annotated[
        bool, typer.Option("--all", help="Also show the tables that are left out for their length.")
    ] = False,
    as_json: options.Json = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a report of the lab as one HTML page.")
    ] = None,
    extra_vars: options.ExtraVars = None,
    vault_ids: options.VaultIds = None,
    ask_vault: options.AskVault = False,
) -> None:
    """Show what the inventory would build.

    A summary comes first, and then the addresses, cables, volumes, exports and mounts. It contacts no host.
    """
    loaded = options.inventory_options(inventory, extra_vars, vault_ids, ask_vault).plan()
    problems, subjects = loaded.problems, [word.lower() for word in split(only)]
    hosts = set(loaded.hosts_within(limit)) if limit else set()
    _check_choice(problems, limit, subjects, as_json, html)
    # Below tables, the planning warnings come last, where they do not scroll away.
    shows_tables = not (as_json or html or problems.errors)
    lab, planned = require_plan(loaded, as_json, "" if shows_tables else WHOLE_LAB)
    if html:
        pages.save(html, page.render(lab, planned), as_json)
    if as_json:
        answer(selection.narrowed(planned, hosts) if limit else planned, problems)
    elif shows_tables and (hosts or subjects):
        _print_part(lab, planned, hosts, subjects, problems)
    elif shows_tables:
        _print_summary(lab, planned, problems)
        _print_tables(list(tables.sections(planned, with_people=True)), in_full)
        _tell_planning_warnings(problems)


def _check_choice(problems: Problems, limit: str | None, subjects: list[str], as_json: bool, html: Path | None) -> None:
    known = selection.subjects()
    for subject in subjects:
        if subject not in known:
            problems.error("--only", "there is no such subject", suggest(subject, known), found=subject)
    if html and (limit or subjects):
        problems.error("--html", "the report is of the whole lab", "Leave out --limit and --only.")
    elif as_json and subjects:
        problems.error("--only", "it picks tables, and JSON has none", "Leave it out, and pick the fields.")


def _print_summary(lab: Lab, planned: Plan, problems: Problems) -> None:
    say(f"{summary.totals(lab, planned)} {about_warnings(problems)}".rstrip() + "\n", "bold")
    print_sections([summary.shares(lab, planned), summary.networks(lab, planned)])


def _print_tables(sections: list[Section], in_full: bool) -> None:
    """A file or a pager gets every table but the people, who are the roster over again."""
    left_out = []
    for section in sections:
        rows = len(list(section.rows))
        if in_full or rows <= _MOST_ROWS or not (output.is_terminal() or section.subject == "people"):
            print_sections([section])
        else:
            left_out.append(f"  {section.title}: {rows} rows, with --only {section.subject}")
            print_remarks(section)
    if left_out:
        say("\nLeft out for their length. --all shows them, and --limit HOSTS the rows of some hosts.", "bold")
        say("\n".join(left_out))


def _print_part(lab: Lab, planned: Plan, hosts: set[str], subjects: list[str], problems: Problems) -> None:
    if hosts:
        sections = selection.sections_of(lab, planned, hosts, with_people="people" in subjects)
    else:
        sections = list(tables.sections(planned, with_people=True))
    chosen = [each for each in sections if each.rows and (not subjects or each.subject in subjects)]
    if SUMMARY in subjects:
        _print_summary(lab, planned, problems)
    elif not chosen:
        say("The plan has nothing that matches.")
    print_sections(chosen)
    if SUMMARY in subjects:
        _tell_planning_warnings(problems)
    elif not subjects:
        tell(each for each in problems.warnings if each.is_of_planning and each.host in hosts)


def _tell_planning_warnings(problems: Problems) -> None:
    tell(each for each in problems.warnings if each.is_of_planning)
    how_to_acknowledge(problems.warnings)
