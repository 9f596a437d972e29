"""Imports a library once, then runs each script that it is sent in a forked child.

Usage: serve_reproducers.py [MODULE]

It first prints Python's version. Then each line of input is a JSON request, and is answered with the
child's wait status. host/python.c is the other end.
"""

import ctypes
import importlib
import json
import os
import platform
import resource
import runpy
import signal
import sys
import traceback
from typing import Any, Dict, List

IMPORT_SECONDS = 600
LONGEST_FILE = 64 << 20
PR_SET_PDEATHSIG = 1
FATAL_SIGNALS = (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGABRT)

process = ctypes.CDLL(None)
has_guard = hasattr(process, "rk_checker_arm")
held: List[Any] = []


def end_checking() -> None:
    if has_guard:
        process.rk_checker_end()


def stand_aside(cap: int) -> None:
    """Leaves the process as it would be with no guard allocator, but for a bound on its memory."""
    for number in FATAL_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    with open("/proc/self/statm") as sizes:
        limit = int(sizes.read().split()[5]) * resource.getpagesize() + cap
    resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))


def take_spare_buffers() -> List[Any]:
    """NumPy keeps a few freed buffers of each small size. Those from the imports are not guarded."""
    numpy = sys.modules.get("numpy")
    return [numpy.empty(size, "uint8") for size in range(1024) for _ in range(8)] if numpy else []


def run_script(path: str, arguments: List[str]) -> int:
    sys.argv = [path, *arguments]
    try:
        runpy.run_path(path, run_name="__main__")
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


def serve_in_child(request: Dict[str, Any], server: int) -> int:
    process.prctl(PR_SET_PDEATHSIG, int(signal.SIGKILL))
    if os.getppid() != server:
        return 127
    output = os.open(request["output"], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
    os.dup2(output, 1)
    os.dup2(output, 2)
    resource.setrlimit(resource.RLIMIT_FSIZE, (LONGEST_FILE, LONGEST_FILE))
    folder, name = os.path.split(request["path"])
    os.chdir(folder)
    signal.setitimer(signal.ITIMER_PROF, request["seconds"])
    signal.setitimer(signal.ITIMER_REAL, request["seconds"] * request["patience"])
    if has_guard and request["checker"]:
        os.environ.update(RANKLE_POISON=str(request["poison"]), RANKLE_CAP=str(request["cap"]))
        process.rk_checker_arm()
    elif has_guard:
        stand_aside(request["cap"])
    status = run_script(name, request["arguments"])
    end_checking()
    return status


def main() -> None:
    if "librankle-guard" in os.environ.get("LD_PRELOAD", "") and not has_guard:
        sys.exit("the guard allocator could not be preloaded")
    end_checking()
    os.environ.pop("LD_PRELOAD", None)  # a process that a script starts is not under test
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    signal.alarm(IMPORT_SECONDS)
    for module in sys.argv[1:]:
        importlib.import_module(module)
    signal.alarm(0)
    held.extend(take_spare_buffers())
    print(platform.python_version(), file=replies)
    server = os.getpid()
    for line in sys.stdin.buffer:
        child = os.fork()
        if child == 0:
            status = 127
            try:
                replies.close()
                status = serve_in_child(json.loads(os.fsdecode(line)), server)
            finally:
                os._exit(status)
        print(os.waitpid(child, 0)[1], file=replies)


if __name__ == "__main__":
    main()
