"""Several tasks' work in one module run. Each does what it would do alone, and the first that fails is the last."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypedDict

from .run import Run


class Step(TypedDict):
    task: str
    module: str
    arguments: dict[str, object]
    """Checked by the module's own options, and with their defaults."""


def run_steps(convergers: Mapping[str, Callable[..., object]], run: Run, steps: list[Step]) -> None:
    for step in steps:
        own = Run(check_mode=run.check_mode, recording=run.recording)
        run.result["failed_task"] = step["task"]
        try:
            convergers[step["module"]](own, **step["arguments"])
        finally:
            run.changes += own.changes
            run.diffs += own.diffs
            run.warnings += own.warnings
        del run.result["failed_task"]
