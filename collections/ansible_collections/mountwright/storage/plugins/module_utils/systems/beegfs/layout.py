"""The shares' folders and their stripe patterns. One client sees to them for all."""

from __future__ import annotations

import os
from functools import partial

from ...core.child import converge_within
from ...core.commands import within
from ...core.faults import raise_all
from ...core.plan.beegfs import BeegfsCluster, BeegfsFolder, Stripe
from ...core.plan.people import Person
from ...core.run import Run
from ...host.mount_table import mounted_at
from ...shares import folders, served
from . import tool
from .places import ROOT


def converge(run: Run, cluster: BeegfsCluster, people: list[Person]) -> None:
    # People's folders come last, since a folder takes its parent's pattern when it is made.
    _keep_folders(run, [{**folder, "per_user": None} for folder in cluster["folders"]], [])
    for path, pattern in wrong_patterns(cluster, _absent(cluster) if run.check_mode else []).items():
        options = {"--chunk-size": pattern.get("chunk_bytes"), "--num-targets": pattern.get("targets")}
        words = [f"{option}={value}" for option, value in options.items() if value]
        run.do(
            f"stripe new files in {path} with {' '.join(words)}",
            partial(tool.ask, cluster, "entry", "set", *words, path),
        )
    if not run.check_mode:
        raise_all(f"BeeGFS did not keep the stripe pattern of {path}." for path in wrong_patterns(cluster, []))
    if personal := [folder for folder in cluster["folders"] if folder["per_user"]]:
        _keep_folders(run, personal, [{**person, "quota_bytes": None} for person in people])
    shares = [folder for folder in cluster["folders"] if folder["path"] == f"{ROOT}/{folder['share']}"]
    converge_within(run, 300, "BeeGFS", lambda inner: served.keep(inner, ROOT, shares))


def _keep_folders(run: Run, wanted: list[BeegfsFolder], people: list[Person]) -> None:
    converge_within(run, 3600 if people else 300, "BeeGFS", lambda inner: folders.converge(inner, wanted, people))


def _absent(cluster: BeegfsCluster) -> list[str]:
    paths = [folder["path"] for folder in cluster["folders"]]
    if not mounted_at(ROOT):
        return paths
    return list(within(120, "BeeGFS", lambda: [path for path in paths if not os.path.isdir(path)]))


def wrong_patterns(cluster: BeegfsCluster, absent: list[str]) -> dict[str, Stripe]:
    """By path from the file system's root."""
    wanted = {
        folder["path"].removeprefix(ROOT): stripe
        for folder in cluster["folders"]
        if (stripe := folder["stripe"]) and any(stripe.values())
    }
    live = tool.patterns(cluster, [path for path in wanted if ROOT + path not in absent])
    return {path: pattern for path, pattern in wanted.items() if path not in live or not _meets(live[path], pattern)}


def _meets(live: Stripe, wanted: Stripe) -> bool:
    """What the plan leaves open may be anything."""
    targets, chunk = wanted.get("targets"), wanted.get("chunk_bytes")
    return (not targets or targets == live["targets"]) and (not chunk or chunk == live["chunk_bytes"])
