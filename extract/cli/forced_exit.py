"""Ending a process that the user's code keeps from ending. As with any kill, nothing that is stored is lost."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from extract.stop_signal import code_was_abandoned

_SECONDS_TO_WIND_DOWN = 10
_SECONDS_TO_EXIT = 3
# A process of its own, since C code that holds the interpreter's lock stops every thread and every signal handler.
# Its input is the number of each signal that its parent gets.
_WATCHER = """
import os, signal, sys, time
parent, *seconds = map(float, sys.argv[1:])
stops = {signal.SIGINT, signal.SIGTERM}
signal.pthread_sigmask(signal.SIG_BLOCK, stops)
while (got := os.read(0, 1)) and got[0] not in stops:
    pass
for last, wait in enumerate(seconds if got else ()):
    end = time.monotonic() + wait
    while os.getppid() == parent and time.monotonic() < end:
        time.sleep(0.05)
    if os.getppid() == parent:
        os.kill(int(parent), signal.SIGKILL) if last else os.write(1, got)
"""


@contextmanager
def exit_soon_after_a_signal() -> Iterator[None]:
    """End the process if the block does not end soon after SIGTERM or Ctrl-C."""
    with ExitStack() as stack:
        # Without the watcher, a signal still ends all but a stuck run.
        with suppress(OSError):
            if os.name == "posix" and threading.current_thread() is threading.main_thread():
                _start_watcher(stack)
        yield


def exit_despite_threads(code: int) -> None:
    """End the process soon if interrupted code has left threads behind, which Python would wait for at exit."""
    others = (thread for thread in threading.enumerate() if thread is not threading.current_thread())
    if (code > 128 or code_was_abandoned.is_set()) and not all(thread.daemon for thread in others):
        timer = threading.Timer(_SECONDS_TO_EXIT, os._exit, [code])
        timer.daemon = True
        timer.start()


def _start_watcher(stack: ExitStack) -> None:
    arguments = map(str, (os.getpid(), _SECONDS_TO_WIND_DOWN, _SECONDS_TO_EXIT))
    command = [sys.executable, "-I", "-S", "-c", _WATCHER, *arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    watcher = stack.enter_context(subprocess.Popen(command, bufsize=0, start_new_session=True, **pipes))  # type: ignore[call-overload]

    def exit_when_told() -> None:
        if got := watcher.stdout.read(1):
            with suppress(OSError):
                os.write(2, b"Error: The command did not stop in time, and was ended. Finished work is kept.\n")
            os._exit(128 + got[0])

    listener = threading.Thread(target=exit_when_told, name="extract-exit", daemon=True)
    listener.start()
    stack.callback(listener.join)
    stack.callback(watcher.kill)
    os.set_blocking(watcher.stdin.fileno(), False)
    stack.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(watcher.stdin.fileno(), warn_on_full_buffer=False))
