"""Runs a user's script, and writes down each operator call before it is made.

Usage: record_calls.py RECORDER SCRIPT [FOLDER_TO_SEE...]

RECORDER is a library's file that defines `recording(journal)`, a context manager, or is empty for a plain run.
The script runs in work/, and host/script.c reads what this leaves in calls/. A name there starts with a
serial number and the script's line:

    000001-12.json   a Case
    000002-13/       a model.onnx and its test data
    unrecorded.txt   a line for each kind of call that neither can hold
    cannot-start     the script did not compile, or an import failed
"""

import contextlib
import hashlib
import json
import math
import os
import runpy
import shutil
import sys
from pathlib import Path
from typing import Any, Callable, Dict, List, Optional, Sequence, Set

MOST_CALLS = 2000
MOST_ELEMENTS = 1 << 22


class Unrecordable(Exception):
    """Its text follows the operator's name, as in "takes strings"."""


def number(value: Any) -> Any:
    if isinstance(value, complex):
        return [number(value.real), number(value.imag)]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


class Journal:
    Unrecordable = Unrecordable

    def __init__(self, folder: str, script: str) -> None:
        self.folder, self.script = Path(folder), script
        self.seen: Set[bytes] = set()
        self.reasons: Set[str] = set()
        self.count = 0
        self.overflow: Optional[Path] = None

    def tensor(self, dtype: str, shape: Sequence[int], read: Callable[[], List[Any]]) -> Dict[str, Any]:
        """`read` gives the elements in row-major order."""
        if math.prod(shape) > MOST_ELEMENTS:
            raise Unrecordable(f"takes a tensor of more than {MOST_ELEMENTS} elements")
        values = [number(value) for value in read()] if math.prod(shape) else []
        is_fill = values and all(repr(value) == repr(values[0]) for value in values)
        return {"dtype": dtype, "shape": list(shape), **({"fill": values[0]} if is_fill else {"values": values})}

    def attr(self, value: Any) -> Any:
        if isinstance(value, (list, tuple)):
            return [self.attr(item) for item in value]
        if isinstance(value, str):
            return {"string": value} if value.lower().lstrip("+-").startswith(("nan", "inf")) else value
        if value is None or isinstance(value, (int, float)):
            return number(value)
        raise Unrecordable(f"takes a {type(value).__name__}")

    def unrecorded(self, reason: str) -> None:
        if reason not in self.reasons:
            self.reasons.add(reason)
            with open(self.folder / "unrecorded.txt", "a") as notes:
                print(" ".join(reason.split()), file=notes)

    def next_path(self, suffix: str = "") -> Path:
        """Past the limit only the latest call is kept, since it may be the one that fails."""
        frame: Any = sys._getframe()
        while frame and frame.f_code.co_filename != self.script:
            frame = frame.f_back
        self.count += 1
        if self.overflow:
            self.unrecorded(f"the calls after the first {MOST_CALLS}, but for the last")
            if self.overflow.is_dir():
                shutil.rmtree(self.overflow)
            else:
                os.unlink(self.overflow)
        path = self.folder / f"{min(self.count, MOST_CALLS + 1):06}-{frame.f_lineno if frame else 0}{suffix}"
        self.overflow = path if self.count > MOST_CALLS else None
        return path

    def is_new(self, content: bytes) -> bool:
        digest = hashlib.sha256(content).digest()
        is_new = digest not in self.seen
        if self.count < MOST_CALLS:
            self.seen.add(digest)
        return is_new

    def call(self, op: str, describe: Callable[[], Dict[str, Any]]) -> None:
        """`describe` gives the Case's other members."""
        try:
            text = json.dumps({"op": op, **describe()}).encode()
        except Exception as error:  # the script must go on as it would have
            self.unrecorded(f"{op} {error}" if isinstance(error, Unrecordable) else f"{op}: {error!r:.100}")
            return
        if self.is_new(text):
            self.next_path(".json").write_bytes(text)


def show_files(folders: List[str]) -> None:
    """The working folder is a new one, with links to the user's files. To write to one replaces the link."""
    here = os.getcwd()
    for folder in folders:
        with contextlib.suppress(OSError):
            for name in os.listdir(folder):
                with contextlib.suppress(FileExistsError):
                    os.symlink(os.path.join(folder, name), name)

    def replace_link(event: str, arguments: Any) -> None:
        if event != "open" or isinstance(arguments[0], int) or not arguments[2] & (os.O_WRONLY | os.O_RDWR):
            return
        path = os.path.abspath(os.fsdecode(arguments[0]))
        if os.path.dirname(path) == here and os.path.islink(path):
            original = os.readlink(path)
            os.unlink(path)
            if not arguments[2] & os.O_TRUNC:
                shutil.copyfile(original, path)

    sys.addaudithook(replace_link)


def main() -> None:
    recorder, script, *visible = sys.argv[1:]
    folder = os.path.abspath("calls")
    os.chdir("work")
    show_files(visible)
    recording = runpy.run_path(recorder)["recording"](Journal(folder, script)) if recorder else contextlib.nullcontext()
    sys.argv, sys.path[0] = [script], os.path.dirname(script)
    try:
        with recording:
            runpy.run_path(script, run_name="__main__")
    except (ImportError, SyntaxError):
        Path(folder, "cannot-start").touch()
        raise


if __name__ == "__main__":
    main()
