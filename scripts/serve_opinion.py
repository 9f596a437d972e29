"""Answers a worker's questions with one of a library's second opinions.

Usage: serve_opinion.py NAME NUMBER

Standard input is a socket of packets, and harnesses/engines/opinion.c is its other end. Each starts with a 64-bit
number. A question goes on with the operator, a zero byte and the plug-in's script for the call; its reply has the
same number, and then the outputs, or nothing. NUMBER is the reply that says that the library has been imported.

The opinion's own script defines `answer(op, run)`. `run()` runs the plug-in's script, and gives its variables.
The answer has None for each output that it does not know, and for each other a pair: an array, and the same
computed in double precision, or None. An answer that is a string is the library's refusal, and its reply has -1
and the text in place of the outputs.
"""

import ctypes
import importlib
import mmap
import os
import resource
import signal
import socket
import struct
import sys
import warnings
from typing import Any, Callable, Dict, Optional, Tuple

LOCK_FD = 3
LONGEST_MESSAGE = 192 << 10
PR_SET_PDEATHSIG = 1
IMPORT_SECONDS = 500
ANSWER_SECONDS = 5  # of processor time
PATIENCE = 20  # times as long, for one that waits
MEMORY = 2 << 30
DOUBT_MARGIN = 4
KINDS = {"f": (1, "float64"), "c": (2, "complex128"), "i": (3, "int64"), "b": (3, "int64"), "u": (4, "uint64")}


def pack(output: Optional[Tuple[Any, Any]]) -> bytes:
    """Where an opinion differs from itself in double precision, it is doubted by that much."""
    import numpy as np

    if output is None or output[0].dtype.kind not in KINDS:
        return struct.pack("q", 0)
    given, wide = output
    kind, dtype = KINDS[given.dtype.kind]
    values, doubts = given.astype(dtype), np.zeros(given.shape)
    if wide is not None and wide.shape != given.shape:
        return struct.pack("q", 0)
    if wide is not None:
        distance = np.abs(values - wide) if kind <= 2 else np.where(given == wide, 0, np.inf)
        doubts = np.where(np.isfinite(distance), DOUBT_MARGIN * distance, np.inf).astype("float64")
    return struct.pack(f"{2 + given.ndim}q", kind, given.ndim, *given.shape) + values.tobytes() + doubts.tobytes()


def reply_to(question: bytes, answer: Callable[..., Any]) -> bytes:
    op, _, script = question.partition(b"\0")

    def run() -> Dict[str, Any]:
        variables: Dict[str, Any] = {"print": lambda *_, **__: None}
        exec(code, variables)
        return variables

    try:
        code = compile(script, "repro.py", "exec")
        outputs = answer(op.decode(), run)
        if isinstance(outputs, str):
            return struct.pack("q", -1) + outputs.encode(errors="replace")
        return struct.pack("q", len(outputs)) + b"".join(map(pack, outputs))
    except (Exception, SystemExit):
        return b""


def limit_time(seconds: float) -> None:
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, seconds * PATIENCE)


def serve(worker: socket.socket, in_hand: mmap.mmap, answer: Callable[..., Any]) -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, int(signal.SIGKILL))
    with open("/proc/self/statm") as sizes:
        limit = int(sizes.read().split()[5]) * resource.getpagesize() + MEMORY
    if not 0 <= resource.getrlimit(resource.RLIMIT_DATA)[0] < limit:
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
    while True:
        question = worker.recv(LONGEST_MESSAGE)
        if not question:
            return
        in_hand[:] = question[:8]
        limit_time(ANSWER_SECONDS)
        reply = reply_to(question[8:], answer)
        limit_time(0)
        worker.send(question[:8] + (reply if len(reply) + 8 <= LONGEST_MESSAGE else b""))
        in_hand[:] = bytes(8)


def load(name: str) -> Callable[..., Any]:
    for setting in os.environ.get(f"RANKLE_OPINION_{name}_environment", "").splitlines():
        variable, _, value = setting.partition("=")
        os.environ[variable] = value
    folder, file = os.path.split(os.environ[f"RANKLE_OPINION_{name}_script"])
    sys.path.insert(0, folder)
    importlib.import_module("numpy").seterr(all="ignore")
    answer: Callable[..., Any] = importlib.import_module(os.path.splitext(file)[0]).answer
    return answer


def main() -> None:
    os.closerange(LOCK_FD + 1, 1024)  # the worker's own, which must close when it ends
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    warnings.simplefilter("ignore")
    worker = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET, fileno=0)
    signal.alarm(IMPORT_SECONDS)
    answer = load(sys.argv[1])
    signal.alarm(0)
    worker.send(struct.pack("q", int(sys.argv[2])))
    in_hand = mmap.mmap(-1, 8)
    while True:
        child = os.fork()
        if child == 0:
            try:
                serve(worker, in_hand, answer)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        if not any(in_hand[:]):
            os._exit(0)
        worker.send(in_hand[:])
        in_hand[:] = bytes(8)


if __name__ == "__main__":
    main()
