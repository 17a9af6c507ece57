"""Many files at once. Threads are enough, since hashing, reading and writing all let go of Python's lock."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import TypeVar

CORES = len(os.sched_getaffinity(0))
# More than the cores of a small host, since a small file on a share is mostly waiting.
# A file takes three descriptors, and a process usually gets 1,024.
_THREADS = min(max(CORES, 16), 64)
# After Ctrl-C, a thread that hangs on a dead mount is left behind.
_GRACE_SECONDS = 3
_failures: ContextVar[Sequence[BaseException]] = ContextVar("failures", default=())
Item = TypeVar("Item")
Result = TypeVar("Result")


class _Abandoned(Exception):
    """Another file has failed."""


def give_up_if_in_vain() -> None:
    """For long work on one file, so that a failure or Ctrl-C need not wait for its end."""
    if _failures.get():
        raise _Abandoned


def each(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The results in order. The first failure is raised once all work has stopped, so the caller can clear up."""
    if len(items) < 2:
        return list(map(work, items))
    results: dict[int, Result] = {}
    failures: list[BaseException] = []
    due, lock = enumerate(items), threading.Lock()

    def serve(ended: threading.Event) -> None:
        _failures.set(failures)
        try:
            while not failures:
                with lock:
                    taken = next(due, None)
                if not taken:
                    return
                results[taken[0]] = work(taken[1])
        except BaseException as failure:
            failures.append(failure)
        finally:
            ended.set()

    # Not `Thread.join`, which takes a thread for ended once it has been interrupted.
    endings: list[threading.Event] = []
    try:
        for _ in items[:_THREADS]:
            endings.append(threading.Event())
            threading.Thread(target=serve, args=endings[-1:], daemon=True).start()
        for ended in endings:
            while not ended.wait(0.2):
                pass  # a signal that another thread has received is acted on only when this one wakes
    except BaseException as interruption:
        failures.append(interruption)
        deadline = time.monotonic() + _GRACE_SECONDS
        for ended in endings:
            ended.wait(max(deadline - time.monotonic(), 0))
        raise
    if failures:
        raise failures[0]
    return [results[index] for index in range(len(items))]
