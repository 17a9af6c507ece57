"""What is wrong with an inventory, collected so that all of it is reported in one go."""

import difflib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ...module_utils.core.wording import some as some
from ...module_utils.core.wording import to_leave as to_leave

NO_VALUE = object()
WHOLE_LAB = "site"
"""The job that every warning bears on."""
_SETTINGS_OF_JOBS = {"bench": ("lab_nfs", "lab_networks"), "people": ("lab_people",)}


@dataclass(frozen=True)
class Problem:
    path: str
    host: str | None
    message: str
    kind: str = ""
    """Tells apart the warnings that one setting can have."""
    is_of_planning: bool = False
    """About what the inventory asks for, and not about how its files were read or about one run."""
    name: str | None = None
    """What `lab_acknowledged` calls it, on every host. None if it cannot be acknowledged."""

    @property
    def own_name(self) -> str | None:
        """The same, on its host alone."""
        return f"{self.name}@{self.host}" if self.name and self.host else self.name

    def as_json(self) -> dict[str, str | None]:
        return {"path": self.path, "host": self.host, "message": self.message, "name": self.own_name}


@dataclass
class Problems:
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    acknowledged: list[Problem] = field(default_factory=list)
    _broken: set[tuple[str | None, str]] = field(default_factory=set)

    def error(self, path: str, reason: str, fix: str, *, found: object = NO_VALUE, host: str | None = None) -> None:
        self.errors.append(Problem(path, host, _sentence(path, found, reason, fix)))
        self._broken.add((host, path))

    def warn(
        self, path: str, reason: str, fix: str, *, found: object = NO_VALUE, host: str | None = None, kind: str = ""
    ) -> None:
        """Where a setting can have several warnings, give each a `kind`, or acknowledging one would hide the rest."""
        self.warnings.append(Problem(path, host, _sentence(path, found, reason, fix), kind))

    def warnings_for(self, job: str) -> list[Problem]:
        """Without the planning warnings that have no bearing on that job."""
        if job == WHOLE_LAB:
            return self.warnings
        settings = _SETTINGS_OF_JOBS.get(job, ())
        return [each for each in self.warnings if not each.is_of_planning or each.path.startswith(settings)]

    def mark(self, path: str, host: str | None = None) -> None:
        """Count a setting as reported, because a part of it is."""
        self._broken.add((host, path))

    def reported(self, path: str, host: str | None = None) -> bool:
        """Whether this very setting has an error, so that what follows from it need not be reported too."""
        return (host, path) in self._broken


def _sentence(path: str, found: object, reason: str, fix: str) -> str:
    if found is NO_VALUE:
        return f"{reason[0].upper()}{reason[1:]}. {fix}"
    shown = show(found)
    if path.startswith("lab_monitoring"):  # where a URL is a webhook in the wrong place, and its path a secret
        shown = re.sub(r'(://[^/?"]*)[/?][^"]*', r"\1/...", shown)
    pasted = " Each \\xa0 is a no-break space, as in pasted text; type a plain one." if "\\xa0" in shown else ""
    return f"Found {shown}: {reason}. {fix}{pasted}"


def show(value: object) -> str:
    """A value on one line. A mapping is shown by its keys alone, since it may hold a secret."""
    if isinstance(value, dict):
        text = "{" + ", ".join(f"{key}: ..." for key in value) + "}"
    elif isinstance(value, list | tuple):
        text = "[" + ", ".join(show(item) for item in value[:12]) + "]"
    else:
        # Without the login in a URL, whose password may hold any character.
        text = re.sub(r"://.*@", "://...@", json.dumps(value, ensure_ascii=False, default=str))
    text = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
    return text if len(text) <= 160 else f"{text[:157]}..."


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_folded = {candidate.lower(): candidate for candidate in known}
    matches = difflib.get_close_matches(name.lower().replace("-", "_"), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None


def suggest(name: str, known: Iterable[str], otherwise: str = "Declare it first.") -> str:
    choices = sorted(known)
    if match := nearest(name, choices):
        return f"Did you mean {match}?"
    return f"Use one of: {some(choices, 16)}." if choices else otherwise


def as_lines(problems: Iterable[Problem]) -> list[str]:
    """One line for each problem; one that many hosts inherit from a group is said once."""
    alike: dict[tuple[str, str], list[Problem]] = {}
    for problem in problems:
        alike.setdefault((problem.path, problem.message), []).append(problem)
    return [_line(group) for group in alike.values()]


def _line(alike: list[Problem]) -> str:
    first, hosts = alike[0], [each.host for each in alike if each.host]
    place = f"{first.path} on {some(hosts)}" if hosts else first.path
    name = first.own_name if len(alike) == 1 else first.name
    return f"{place}: {first.message}" + (f" (name: {name})" if name else "")
