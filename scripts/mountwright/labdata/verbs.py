"""What all verbs have in common. It is argparse, since that is the same on every client's own Python."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable

from . import amounts


def deadline_option() -> ArgumentParser:
    parser = ArgumentParser(prog="labdata", add_help=False, allow_abbrev=False)
    stall = "give up when no data has moved for this long (default: 10m)"
    parser.add_argument("--timeout", type=amounts.seconds, default=600, metavar="TIME", help=stall)
    return parser


class Verbs:
    def __init__(self, parser: ArgumentParser) -> None:
        self.parsers = parser.add_subparsers(metavar="VERB", required=True)

    def add(self, function: Callable[[Namespace], None], name: str = "") -> ArgumentParser:
        name, said = name or function.__name__, function.__doc__
        parser = self.parsers.add_parser(
            name, help=said, description=said, parents=[deadline_option()], allow_abbrev=False
        )
        parser.set_defaults(verb=function)
        return parser


def number(least: int) -> Callable[[str], int]:
    def read(written: str) -> int:
        if not written.strip().isdecimal() or int(written) < least:
            raise ArgumentTypeError(f"{written!r} is not a whole number from {least}")
        return int(written)

    return read
