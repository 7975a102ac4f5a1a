"""Ctrl-C. Python handles it only between the steps of its main thread, and LLVM cannot be stopped
within one of its own. So the main thread leaves long work to another, and waits."""

import atexit
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

Result = TypeVar("Result")

# The library gives up, at its next step, once the one byte of a call's flag is set.
NEVER, AT_ONCE = bytearray([0]), bytearray([1])

_SECONDS_TO_CLEAN_UP = 0.3  # in which work that was stopped removes its temporary files
_abandoned: list[threading.Thread] = []


def interruptibly(work: Callable[[bytearray], Result]) -> Result:
    """Return `work(flag)`. If a signal's handler raises meanwhile, set the flag and raise too."""
    if threading.current_thread() is not threading.main_thread() or sys.is_finalizing():
        return work(NEVER)
    flag = bytearray([0])
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work(flag))
        except BaseException as error:
            outcome.set_exception(error)

    worker = threading.Thread(target=run, name="fusec", daemon=True)
    try:
        if not _start(worker):
            return work(NEVER)
        while not wait([outcome], _SECONDS_TO_CLEAN_UP).done:  # a signal need not wake this thread
            pass
    except BaseException:
        flag[0] = 1
        _abandoned[:] = filter(threading.Thread.is_alive, [*_abandoned, worker])
        wait([outcome], _SECONDS_TO_CLEAN_UP)
        raise
    worker.join()
    return outcome.result()


def _start(thread: threading.Thread) -> bool:
    try:
        thread.start()
    except RuntimeError:  # the process may have no more threads, or is ending
        return False
    return True


@atexit.register
def _await_abandoned() -> None:
    """An orderly exit takes LLVM apart, so none may be in it. An uncaught Ctrl-C is not one."""
    is_killed = isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)
    if hasattr(sys, "ps1") or not is_killed:
        for worker in _abandoned:
            worker.join()
