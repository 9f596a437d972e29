"""Imports a library once, then runs each script that it is sent in a forked child.

Usage: serve_reproducers.py own|standalone [MODULE]

The first word says whose checker scripts may ask for: Rankle's own, which is preloaded, or that of guard.py.
It first prints Python's version. Then each line of input is a JSON request, and is answered with the
child's wait status. host/python.c is the other end.
"""

import contextlib
import ctypes
import importlib
import json
import os
import platform
import resource
import runpy
import signal
import sys
import tempfile
import traceback
from typing import IO, Any, Dict, List, Set

import guard

IMPORT_SECONDS = 600
LONGEST_FILE = 64 << 20
PR_SET_PDEATHSIG = 1
M_PERTURB = -6
LIBRARIES = sys.argv[2:]

process = ctypes.CDLL(None)
has_guard = hasattr(process, "rk_checker_arm")
imported: Set[str] = set()


def end_checking() -> None:
    if has_guard:
        process.rk_checker_end()


def bound_memory(cap: int) -> None:
    with open("/proc/self/statm") as sizes:
        limit = int(sizes.read().split()[5]) * resource.getpagesize() + cap
    if not 0 <= resource.getrlimit(resource.RLIMIT_DATA)[0] < limit:
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))


def start_checking(request: Dict[str, Any]) -> None:
    if request["checker"] == "guard.py":
        guard.start(request["poison"], request["cap"], request["tight"])
    elif request["checker"] != "own":
        bound_memory(request["cap"])
        process.mallopt(M_PERTURB, request["poison"])
    elif has_guard:
        guard.take_spare_buffers()
        os.environ.update(RANKLE_POISON=str(request["poison"]), RANKLE_CAP=str(request["cap"]))
        process.rk_checker_arm()


def import_ahead(script: str) -> None:
    """Once for all scripts. Where an import fails, the script will say so."""
    for line in guard.preamble(script):
        if line not in imported and not line.startswith("os."):
            imported.add(line)
            with contextlib.suppress(Exception):
                exec(line, {})


def import_as_last_child(notes: IO[str]) -> None:
    """A library imports some of its modules only when they are used, which may take a second in each child."""
    notes.seek(0)
    for module in notes.read().split():
        with contextlib.suppress(Exception):
            importlib.import_module(module)
    notes.seek(0)
    notes.truncate()


def note_imports(notes: IO[str], known: Set[str]) -> None:
    print(*(name for name in sys.modules if name not in known and name.partition(".")[0] in LIBRARIES),
          file=notes, flush=True)


def run_script(path: str, arguments: List[str]) -> int:
    sys.argv = [path, *arguments]
    try:
        runpy.run_path(path, run_name="__main__")
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return stop.code or 0
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


def serve_in_child(request: Dict[str, Any], server: int, notes: IO[str]) -> int:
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
    known = set(sys.modules)
    start_checking(request)
    status = run_script(name, request["arguments"])
    if request["checker"] == "guard.py":
        process.guard_finish()
    end_checking()
    note_imports(notes, known)
    return status


def main() -> None:
    if sys.argv[1] == "standalone":
        guard.preload([sys.executable, "-u", "-B", *sys.argv])
    if "librankle-guard" in os.environ.get("LD_PRELOAD", "") and not has_guard:
        sys.exit("the guard allocator could not be preloaded")
    end_checking()
    os.environ.pop("LD_PRELOAD", None)  # a process that a script starts is not under test
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    signal.alarm(IMPORT_SECONDS)
    for module in LIBRARIES:
        importlib.import_module(module)
    signal.alarm(0)
    print(platform.python_version(), file=replies)
    server, notes = os.getpid(), tempfile.TemporaryFile("w+")
    for line in sys.stdin.buffer:
        request = json.loads(os.fsdecode(line))
        signal.alarm(IMPORT_SECONDS)
        import_as_last_child(notes)
        import_ahead(request["path"])
        signal.alarm(0)
        child = os.fork()
        if child == 0:
            status = 127
            try:
                replies.close()
                status = serve_in_child(request, server, notes)
            finally:
                os._exit(status)
        print(os.waitpid(child, 0)[1], file=replies)


if __name__ == "__main__":
    main()
