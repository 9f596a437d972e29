#!/usr/bin/env python3
"""Checks the rules of docs/architecture.md on the C files that are named on the command line."""
import collections
import configparser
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
MAY_NAME_LIBRARIES = {"targets", "tests"}
# Translations are written in a library's dialect, and so name it: "tf::Minimum", to_tf.
TRANSLATIONS = {pathlib.Path("harnesses/ops"), pathlib.Path("harnesses/families")}
# Values of attributes in ONNX's specification, where TF is the term frequency; and an extension in a list of them.
OTHER_WORDS = r'pytorch_half_pixel|tf_half_pixel_for_nn|tf_crop_and_resize| TF"|\|ort\|'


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


def names_of_libraries() -> tuple[set[str], set[str]]:
    """All that the recipes call their libraries, and those of the names that are dialects."""
    names, dialects = set(), set()
    for path in pathlib.Path("targets").glob("*/target.ini"):
        recipe = configparser.ConfigParser(interpolation=None)
        recipe.read(path)
        library = recipe["library"]
        names.add(path.parent.name)
        for key in ("title", "aliases", "module", "namespaces", "dialect"):
            names.update(library.get(key, "").lower().split(";"))
        dialects.add(library.get("dialect", ""))
    return names - {""}, dialects


def any_word(words: set[str]) -> re.Pattern[str]:
    """A name that ends in :: is too common a word to count without it."""
    choices = (r"\b" + word if word.endswith("::") else rf"(?<![a-z0-9]){re.escape(word)}(?![a-z])" for word in words)
    return re.compile("|".join(sorted(choices)) or "(?!)", re.IGNORECASE)


def named_libraries(paths: list[pathlib.Path]) -> Iterator[str]:
    names, dialects = names_of_libraries()
    anywhere, in_translations = any_word(names), any_word(names - dialects)
    for path in paths:
        if path.parts[0] in MAY_NAME_LIBRARIES:
            continue
        pattern = in_translations if path.parent in TRANSLATIONS else anywhere
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if found := pattern.search(re.sub(OTHER_WORDS, "", line)):
                yield f"{path}:{number}: names a library, as '{found[0]}', outside targets/"


def main() -> int:
    paths = [pathlib.Path(name) for name in sys.argv[1:]]
    checks = (crowded_folders, upward_includes, circles, named_libraries)
    faults = [fault for check in checks for fault in check(paths)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
