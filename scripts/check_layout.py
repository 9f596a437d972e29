#!/usr/bin/env python3
"""Checks the rules of docs/architecture.md on the C files that are named on the command line."""
import collections
import graphlib
import pathlib
import re
import sys
from typing import Iterator

# A file may include those of its own layer's folder, and of any layer below.
LAYERS = [["kernels"], ["case"], ["targets", "probes"], ["harnesses"], ["host"], ["findings"], ["triage"],
          ["campaign"], ["cli"]]
HEIGHT = {folder: height for height, layer in enumerate(LAYERS) for folder in layer}
MOST_FILES = 30
ONE_FILE_FOR_EACH_OPERATOR = pathlib.Path("harnesses/ops")


def includes(path: pathlib.Path) -> Iterator[pathlib.Path]:
    for name in re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE):
        yield from (found for found in (pathlib.Path(name), path.parent / name) if found.is_file())


def crowded_folders(paths: list[pathlib.Path]) -> Iterator[str]:
    for folder, count in collections.Counter(path.parent for path in paths).items():
        if count > MOST_FILES and folder != ONE_FILE_FOR_EACH_OPERATOR:
            yield f"{folder}: has {count} files, and the most is {MOST_FILES}"


def upward_includes(paths: list[pathlib.Path]) -> Iterator[str]:
    for path in paths:
        for header in includes(path):
            own, other = path.parts[0], header.parts[0]
            if own != other and own in HEIGHT and HEIGHT.get(other, len(LAYERS)) >= HEIGHT[own]:
                yield f"{path}: includes {header}, but {other}/ is not below {own}/"


def circles(paths: list[pathlib.Path]) -> Iterator[str]:
    """A source file and its header are one module."""
    needs: dict[pathlib.Path, set[pathlib.Path]] = collections.defaultdict(set)
    for path in paths:
        module = path.with_suffix("")
        needs[module] |= {header.with_suffix("") for header in includes(path)} - {module}
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        yield "includes go in a circle: " + " -> ".join(map(str, reversed(error.args[1])))


def main() -> int:
    paths = [pathlib.Path(name) for name in sys.argv[1:]]
    faults = [fault for check in (crowded_folders, upward_includes, circles) for fault in check(paths)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
