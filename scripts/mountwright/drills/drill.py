"""The steps that all drills share: see the fault named, recover, and see the lab whole again."""

import json
import re
import time
from typing import Any

from mountwright.drills.workload import DrillFailed, wait_for
from mountwright.twin.driver import Driver

DEADLINES = {"status": 180, "verify": 420}
"""Seconds in which each must answer over a broken lab, on an emulated processor too."""
# Ansible words it in several ways.
GONE = "Failed to connect|unreachable|Connection (refused|closed|reset)"


def _reasons(result: dict[str, Any]) -> str:
    failures = [f"{each['host']}: {each['message']}" for each in result.get("failures", ())]
    return "\n".join(failures) or str(result.get("errors") or "No host failed.")


class Drill:
    def __init__(self, twin: Driver) -> None:
        self.twin, self.plan = twin, twin.mountwright("plan")
        self.shown: list[str] = []

    def _timed(self, verb: str) -> tuple[dict[str, Any], float]:
        started = time.monotonic()
        result = self.twin.mountwright(verb)
        if (seconds := time.monotonic() - started) > DEADLINES[verb]:
            raise DrillFailed(f"`{verb}` took {seconds:.0f} s, and may take {DEADLINES[verb]}.")
        return result, seconds

    def verify_names(self, **patterns: str) -> None:
        """A pattern for what each host must fail with."""
        result, seconds = self._timed("verify")
        for host, pattern in patterns.items():
            said = "\n".join(each["message"] for each in result["failures"] if each["host"] == host)
            found = next((line for line in said.splitlines() if re.search(pattern, line)), None)
            if result["exit"] != 1 or not found:
                raise DrillFailed(f"`verify` did not say {pattern!r} of {host}.\n{_reasons(result)}")
            self.shown.append(f"verify failed in {seconds:.0f} s on {host}: {found.strip()[:200]}")

    def status_names(self, host: str, pattern: str) -> None:
        result, seconds = self._timed("status")
        if result["exit"] != 1 or not re.search(pattern, json.dumps(result["hosts"][host])):
            raise DrillFailed(f"`status` did not say {pattern!r} of {host}: {result['hosts'][host]}")
        self.shown.append(f"status failed in {seconds:.0f} s")

    def run(self, verb: str, *arguments: str) -> list[str]:
        """It must succeed. Returns its changes."""
        result = self.twin.mountwright(verb, *arguments)
        if result["exit"]:
            raise DrillFailed(f"`{verb}` failed.\n{_reasons(result)}")
        return [each["change"] for each in result["changes"]]

    def await_health(self, seconds: int = 900) -> None:
        """For services that take minutes to find each other again. Nothing is run but `verify`."""
        deadline = time.monotonic() + seconds
        while (result := self.twin.mountwright("verify"))["exit"]:
            if time.monotonic() > deadline:
                raise DrillFailed(f"`verify` still fails after {seconds} s.\n{_reasons(result)}")

    def await_boot(self, host: str) -> None:
        def has_booted() -> bool:
            return self.twin.host(host).run("systemctl is-system-running").stdout.strip() in ("running", "degraded")

        wait_for(has_booted, f"the boot of {host}")

    def swap_in_inventory(self, host: str, old: str, new: str) -> None:
        def swap(lab: dict[str, Any]) -> None:
            lab["hosts"][host] = json.loads(json.dumps(lab["hosts"][host]).replace(f'"{old}"', f'"{new}"'))

        self.twin.edit(swap)
