"""The `beegfs` command, by its machine-readable output."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from typing import Any

from ...core.commands import Output, execute
from ...core.faults import Fault
from ...core.plan.beegfs import BeegfsCluster, Stripe
from .places import GRPC_PORT

# The command ends with this check, after it has done its work, and fails it where the licence library is missing.
_ONLY_THE_LICENCE = "Error: unable to verify licensed status"
_ROLES = {2: "meta", 3: "storage"}

Key = tuple[str, int]
"""The role and ID of a target or a node."""


@dataclass(frozen=True)
class Target:
    role: str
    id: int
    node: int | None
    state: str
    """Empty when it is online and consistent."""
    free_bytes: int | None
    free_inodes: int | None

    def __str__(self) -> str:
        return f"{self.role} target {self.id}"


def call(cluster: BeegfsCluster, *words: str) -> Output:
    options = [f"--mgmtd-addr={cluster['management']['address']}:{GRPC_PORT}", "--mount=none", "--conn-timeout=10s"]
    options += [] if cluster["tls"] else ["--tls-disable"]
    options += [] if cluster["authentication"] else ["--auth-disable"]
    return execute("beegfs", *options, *words, seconds=90, check=False)


def ask(cluster: BeegfsCluster, *words: str) -> list[dict[str, Any]]:
    done = call(cluster, "--raw", "--output=ndjson", *words)
    if done.code and _ONLY_THE_LICENCE not in done.errors:
        raise Fault(f"`beegfs {' '.join(words[:2])}` failed: {done.complaint}")
    return [json.loads(line) for line in done.text.splitlines() if line.startswith("{")]


def identity(row: dict[str, Any]) -> Key:
    """The role and number. Releases differ in whether types are numbers or words."""
    kind = _ROLES.get(row["type"], str(row["type"]).lower())
    number = row["id"]["num_id"] if isinstance(row["id"], dict) else _number(str(row["id"]).rpartition(":")[2])
    return next((role for role in _ROLES.values() if role in kind), kind), int(number or 0)


def _number(text: object) -> int | None:
    return int(str(text)) if str(text).isdigit() else None


def target_from(row: dict[str, Any]) -> Target:
    wrong = [
        row[key] for key, good in (("reachability", "online"), ("consistency", "good")) if row[key].lower() != good
    ]
    node = _number(str(row["node"]).rpartition(":")[2])
    return Target(
        *identity(row), node, ", ".join(wrong).lower(), _number(row["space_free"]), _number(row["inodes_free"])
    )


def targets(cluster: BeegfsCluster) -> dict[Key, Target]:
    found = map(target_from, ask(cluster, "target", "list", "--state", "--capacity"))
    return {(target.role, target.id): target for target in found}


def targets_if_known(cluster: BeegfsCluster) -> dict[Key, Target]:
    """Empty if the query fails, as in check mode before the command and the management service exist."""
    try:
        return targets(cluster)
    except Fault:
        return {}


def patterns(cluster: BeegfsCluster, paths: list[str]) -> dict[str, Stripe]:
    """By path from the file system's root."""
    found = {}
    rows = ask(cluster, "entry", "info", *paths) if paths else []
    for row in rows:
        if pattern := re.search(r"\((\d+)x(\d+)\)", row["stripe_pattern"]):
            found[row["path"]] = Stripe(targets=int(pattern[1]), chunk_bytes=int(pattern[2]))
    return found


def why_unlicensed(cluster: BeegfsCluster) -> str | None:
    done = call(cluster, "--output=json", "license")
    answers = [json.loads(line) for line in done.text.splitlines() if line.startswith("{")]
    if answers and answers[0].get("result") in (2, "VERIFY_VALID"):
        return None
    said = answers[0].get("message") if answers else done.errors.strip().rpartition("desc = ")[2]
    return " ".join(str(said or "it is not valid").split()).rstrip(".")


def request_address(cluster: BeegfsCluster) -> str:
    found = re.search(r"^https://\S+", call(cluster, "license", "--get").text, re.MULTILINE)
    return found[0] if found else "the address that `beegfs license --get` prints once all targets are online"
