"""With real children."""

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core import commands
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault, TimedOut


def test_each_question_gets_its_whole_answer():
    with commands.conversation("sh", "-c", 'while read -r line; do echo "$line"; done') as echo:
        for question in ("é", "x" * 20_000, "last"):
            assert echo.ask(question, "An echo", 60) == f"{question}\n"


def test_a_program_that_ends_is_quoted():
    words = ["sh", "-c", "echo Traceback >&2; echo no quorum >&2"]
    with commands.conversation(*words) as program, pytest.raises(Fault, match=r"^A question failed: no quorum$"):
        program.ask("?", "A question", 60)


def test_a_late_answer_is_never_taken_for_the_next(monkeypatch):
    monkeypatch.setattr(commands, "_PARTING_SECONDS", 0.01)
    with commands.conversation("sleep", "20") as program:
        with pytest.raises(TimedOut, match="First did not finish"):
            program.ask("?", "First", 0.01)
        with pytest.raises(TimedOut, match="Second was not tried"):
            program.ask("?", "Second", 60)
