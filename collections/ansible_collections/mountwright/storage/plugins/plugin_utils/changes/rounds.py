"""A run is judged after the survey, again once the hosts have answered, and a last time when clients have let go."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from ...module_utils.shares.findings import Answers, Questions
from .scene import Scene
from .verdict import Verdict, judge

_TAGS_OF_STEPS = {
    "switches": {"switches"},
    "links": {"links"},
    "shares": {"shares"},
    "mounts": {"mounts"},
    "lustre": {"mounts", "lustre"},
    "beegfs": {"mounts", "people", "beegfs"},
    "subvolumes": {"shares", "people", "ceph"},
    "cephfs": {"mounts", "ceph"},
}


@dataclass(frozen=True)
class Round:
    after: Literal["survey", "answers", "release"]
    answers: Mapping[str, Answers] = field(default_factory=dict)
    troubles: Mapping[str, str] = field(default_factory=dict)
    """By client that was told to let go: why it could not, or nothing."""
    later_answers: Mapping[str, Answers] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    questions: dict[str, Questions]
    """For the next round."""


def steps_of(tags: Collection[str], skipped: Collection[str]) -> list[str]:
    return [step for step, own in _TAGS_OF_STEPS.items() if own.isdisjoint(skipped) and runs_any(own, tags, skipped)]


def runs_any(wanted: Collection[str], tags: Collection[str], skipped: Collection[str]) -> bool:
    """Whether --tags and --skip-tags leave a task with one of these tags in the run."""
    runs_all = not {"all", "tagged"}.isdisjoint(tags)
    return any((runs_all or tag in tags) and tag not in skipped for tag in wanted)


def conclude(scene: Scene, this: Round) -> Outcome:
    answers = {host: _with_later(each, this.later_answers.get(host)) for host, each in this.answers.items()}
    scene = replace(scene, answers=answers, questions={})
    verdict = judge(scene)
    if this.after == "survey":
        return Outcome(replace(verdict, objections=[]) if scene.questions else verdict, scene.questions)
    # A copy is compared again when nobody can write to the original any more.
    again: dict[str, Questions] = {}
    if verdict.releases:
        for host, asked in scene.questions.items():
            if listings := [each for each in asked["listings"] if not _is_let_go(verdict, host, each)]:
                again[host] = {"holders": {}, "answering": {}, "listings": listings}
    silent = [host for host in scene.questions if host not in answers]
    troubles = []
    if this.after == "release":
        silent += [host for host in verdict.releases if host not in this.troubles]
        silent += [host for host in again if host not in this.later_answers]
        troubles = [f"{host}: {trouble}" for host, trouble in this.troubles.items() if trouble]
    troubles += [f"{host} dropped out of the run while it was asked. Mend that, and run again." for host in silent]
    return Outcome(replace(verdict, objections=[*troubles, *verdict.objections]), again)


def _is_let_go(verdict: Verdict, host: str, path: str) -> bool:
    return any(f"{path}/".startswith(f"{point}/") for point in verdict.releases.get(host, ()))


def _with_later(first: Answers, later: Answers | None) -> Answers:
    if later is None:
        return first
    kept = {path: listing for path, listing in first["listings"].items() if path not in later["unlisted"]}
    return {**first, "listings": kept | later["listings"], "unlisted": first["unlisted"] | later["unlisted"]}
