"""The layout of --help. It is plain text, since the boxed kind cuts long options short."""

from collections.abc import Iterator
from typing import Any

from typer.core import TyperCommand, TyperGroup


def verbs_of(group: Any) -> Iterator[tuple[str, Any]]:
    """Each by the words that call it, such as `people import`."""
    for name, command in group.commands.items():
        if isinstance(command, TyperGroup):
            yield from ((f"{name} {word}", verb) for word, verb in verbs_of(command))
        else:
            yield name, command


def summary_of(verb: Any) -> str:
    return str(verb.help).partition("\n")[0]


class Verbs(TyperGroup):
    def format_commands(self, context: Any, formatter: Any) -> None:
        """Under their headings, and with whole summaries."""
        sections: dict[str, list[tuple[str, str]]] = {}
        verbs = dict(verbs_of(self))
        for name, verb in verbs.items():
            heading = getattr(self.commands[name.partition(" ")[0]], "rich_help_panel", None)
            row = name.ljust(max(map(len, verbs))), summary_of(verb)
            sections.setdefault(heading if isinstance(heading, str) else "Verbs", []).append(row)
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)


class Verb(TyperCommand):
    """Typer would show an argument as `{HOST...}...`, and with its Python type."""

    def _arguments(self) -> list[Any]:
        return [each for each in self.params if each.param_type_name == "argument"]

    def collect_usage_pieces(self, context: Any) -> list[str]:
        return ["[OPTIONS]", *(each.metavar for each in self._arguments())]

    def format_options(self, context: Any, formatter: Any) -> None:
        options = [each for each in self.get_params(context) if each.param_type_name == "option"]
        sections = {
            "Arguments": [(each.metavar, each.help) for each in self._arguments()],
            "Options": [record for each in options if (record := each.get_help_record(context))],
        }
        for heading, rows in sections.items():
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)
