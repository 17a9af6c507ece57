"""Run programs and touch mounts with a deadline that holds even when the kernel never lets the child go."""

from __future__ import annotations

import json
import os
import select
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import BinaryIO, TypeVar

from .faults import Fault, TimedOut

_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_PARTING_SECONDS = 20
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Output:
    code: int
    text: str
    errors: str

    @property
    def complaint(self) -> str:
        return " ".join((self.errors.strip() or self.text).split())[-1500:]


def installed(program: str) -> bool:
    return shutil.which(program, path=_PATH) is not None


def _in_memory() -> BinaryIO:
    return os.fdopen(os.memfd_create("stream"), "w+b")


def _environment() -> dict[str, str]:
    return {**os.environ, "PATH": _PATH, "LC_ALL": "C.UTF-8", "LANGUAGE": ""}


def _require(program: str) -> None:
    if not installed(program):
        raise Fault(f"{program} is not installed. Run site.yml on this host, without --check.")


def execute(
    *words: str,
    seconds: int = 60,
    check: bool = True,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
    cwd: str = "/",
) -> Output:
    _require(words[0])
    # Files, not pipes: a child that is stuck on a dead mount would hold a pipe, and with it the run, open.
    # They stay in memory, since the input may be a password and the output a key.
    with _in_memory() as text, _in_memory() as errors, _in_memory() as given:
        given.write(stdin.encode())
        given.seek(0)
        child = subprocess.Popen(
            words,
            stdin=given,
            stdout=text,
            stderr=errors,
            cwd=cwd,
            env={**_environment(), **(env or {})},
            start_new_session=True,
        )
        try:
            code = child.wait(seconds)
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            raise TimedOut(f"`{' '.join(words)}` did not finish in {seconds} s.") from None
        text.seek(0)
        errors.seek(0)
        output = Output(code, text.read().decode(errors="replace"), errors.read().decode(errors="replace"))
    if check and code:
        raise Fault(f"`{' '.join(words)}` failed: {output.complaint}")
    return output


class Conversation:
    """With a program that answers each line with one line."""

    def __init__(self, line: socket.socket, errors: BinaryIO) -> None:
        self._line, self._errors = line, errors
        self._is_out_of_step = False

    def ask(self, question: str, what: str, seconds: int) -> str:
        if self._is_out_of_step:
            raise TimedOut(f"{what} was not tried, since an earlier command has not finished.")
        self._line.settimeout(seconds)
        try:
            self._line.sendall(f"{question}\n".encode())
            with self._line.makefile(encoding="utf-8") as answers:
                answer = answers.readline()
        except socket.timeout:
            self._is_out_of_step = True
            raise TimedOut(f"{what} did not finish in {seconds} s.") from None
        except ConnectionError:
            answer = ""
        if not answer:
            self._errors.seek(0)
            last_words = self._errors.read().decode(errors="replace").strip().splitlines()[-1:]
            raise Fault(f"{what} failed: {''.join(last_words) or 'it ended without a word.'}")
        return answer


@contextmanager
def conversation(*words: str) -> Iterator[Conversation]:
    """The program should end with its input. One that does not is told to, and then left."""
    _require(words[0])
    ours, theirs = socket.socketpair()
    with _in_memory() as errors:
        with theirs:
            child = subprocess.Popen(
                words, stdin=theirs.fileno(), stdout=theirs.fileno(), stderr=errors, cwd="/", env=_environment()
            )
        try:
            yield Conversation(ours, errors)
        finally:
            ours.close()
            try:
                child.wait(_PARTING_SECONDS)
            except subprocess.TimeoutExpired:
                child.terminate()


def within(seconds: float, what: str, function: Callable[[], _Result]) -> _Result:
    """The result of `function`, from a child that we can walk away from.

    It travels as JSON, since the child may have become another user. So unpack a tuple, which arrives as a list.
    """
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        _answer(writer, function)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        if not select.select([pipe], [], [], seconds)[0]:
            os.kill(child, signal.SIGKILL)
            raise TimedOut(f"{what} did not answer in {seconds:g} s.")
        answer = json.loads(pipe.read() or '{"error": "the check died"}')
    os.waitpid(child, 0)
    if "error" in answer:
        raise Fault(f"{what}: {answer['error']}")
    value: _Result = answer["value"]
    return value


def _answer(writer: int, function: Callable[[], object]) -> None:
    try:
        # SSH waits for every process that holds its streams.
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)
        try:
            answer = {"value": function()}
        except (OSError, Fault) as error:
            answer = {"error": str(error)}
        with os.fdopen(writer, "w") as pipe:
            json.dump(answer, pipe)
    finally:
        os._exit(0)


def wait_until(condition: Callable[[], object], seconds: float, pause: float = 0.25) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(pause)
    return True
