"""The apt repository that the inventory names. Its key is trusted for it alone."""

from __future__ import annotations

import re
import tempfile
from pathlib import Path

from ...core.commands import execute
from ...core.faults import Fault
from ...core.files import OwnedFiles
from ...core.plan.lustre import LustrePackages
from ...core.run import Run
from ...host import machine
from ...host import packages as apt
from .offers import Offer

SOURCE = Path("/etc/apt/sources.list.d/mountwright-lustre.sources")


def _entry(source: LustrePackages, key: str) -> str:
    suite = source["suite"] or machine.codename()
    component = "" if suite.endswith("/") else f"Components: {source['component']}\n"
    block = "".join(f" {line.strip() or '.'}\n" for line in key.strip().splitlines())
    return f"Types: deb\nURIs: {source['url']}\nSuites: {suite}\n{component}Signed-By:\n{block}"


def keep(run: Run, source: LustrePackages, key: str) -> None:
    if source["url"]:
        OwnedFiles(run, "lustre").write(SOURCE, _entry(source, key))
    else:
        remove(run)


def remove(run: Run) -> None:
    OwnedFiles(run, "lustre").remove(SOURCE)


def offers(source: LustrePackages, key: str) -> list[Offer]:
    """Read into a scratch folder, so that check mode can ask too, and a bad repository is never added."""
    with tempfile.TemporaryDirectory() as scratch:
        entry, lists = Path(scratch, "only.sources"), Path(scratch, "lists")
        entry.write_text(_entry(source, key))
        lists.mkdir()
        Path(scratch).chmod(0o755)  # apt downloads as a user of its own
        apart = [f"--option=Dir::State::Lists={lists}", f"--option=Dir::Cache={scratch}"]
        try:
            apt.update_from(entry, *apart)
        except Fault as fault:
            said = str(fault).partition("` failed: ")[2] or fault
            raise Fault(f"{source['url']} cannot be used. Check lab_lustre's `key` and `suite`. {said}") from None
        ask = ("apt-cache", *apart, *apt.only(entry))
        found = execute(*ask, "search", "--names-only", "lustre|zfs-modules", seconds=300).text
        names = [line.split()[0] for line in found.splitlines()]
        listing = execute(*ask, "madison", *names, seconds=300).text if names else ""
    return [Offer(*each) for each in re.findall(r"^\s*(\S+) \| +(\S+) \|", listing, re.MULTILINE)]
