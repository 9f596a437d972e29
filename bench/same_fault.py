"""Whether a finding is a given fault, and not another in the same operator. In doubt, it is not."""

import math
import re
from pathlib import Path
from typing import Callable, Iterator, Optional

from common import Json, Settings, read_json

Matcher = Callable[[Path], bool]  # takes a finding's folder

# The square of a greater number overflows the dtype, and that of its inverse underflows.
ROOTS = {"float16": 2.0**8, "bfloat16": 2.0**64, "float32": 2.0**64, "float64": 2.0**512,
         "complex64": 2.0**64, "complex128": 2.0**512}
RESULTS = ("wrong-result", "uninitialized")
EXACT_IN_FLOAT64 = 2**53
MANY_ELEMENTS = 1 << 16


def replay(settings: Settings, case: Path, target: object) -> Json:
    return settings.rankle("run", case, "--target", target, "--json", may_refuse=True) or {"status": "unreadable"}


def leaves(value: Json) -> Iterator[Json]:
    if isinstance(value, list):
        for item in value:
            yield from leaves(item)
    elif value is not None:
        yield value


def traits_of_number(value: Json, dtype: str) -> Iterator[str]:
    if isinstance(value, int) and dtype not in ROOTS:
        if abs(value) > EXACT_IN_FLOAT64:
            yield "huge integer"
        return
    number, root = float("nan" if "nan" in str(value) else value), ROOTS.get(dtype, ROOTS["float64"])
    if not math.isfinite(number):
        yield "nan" if math.isnan(number) else "infinity"
    elif number and not 1 / root < abs(number) < root:
        yield "huge" if abs(number) > 1 else "tiny"


def traits(case: Json) -> set[str]:
    """What is unusual in a Case. Minimising takes out each of these that the fault does not need."""
    found = {change["name"] for change in case.get("transformations", [])}
    for tensor in leaves(case.get("inputs")):
        if tensor.get("dtype", "string") == "string":
            found.add(tensor.get("dtype", next(iter(tensor))))  # or the kind of a value in parts, such as "sparse"
            continue
        count = math.prod(tensor["shape"])
        found |= {"empty"} if count == 0 else {"many elements"} if count > MANY_ELEMENTS else set()
        found |= {"strides"} if tensor.get("strides") or tensor.get("offset") else set()
        for value in leaves(tensor.get("values", tensor.get("fill")) if count else None):
            found.update(traits_of_number(value, tensor["dtype"]))
    for value in leaves(list(case.get("attrs", {}).values())):
        if isinstance(value, (int, float)):
            found.update(traits_of_number(value, ""))
    return found | {option for option in ("static_shapes", "unoptimized") if case.get(option)}


def switches(case: Json) -> set[str]:
    """The attributes that turn something on. ONNX has no bools, and tells them by name."""
    return {name for name, value in case.get("attrs", {}).items() if value is True or name.startswith("is_") and value}


def symptom(failure: Json) -> Json:
    """The library's operator, the class of dtype and of difference, and which values that are not finite it is
    between. The oracle is left out, since several may see one fault. So is "(large)",
    which only one of them adds: `traits` compares sizes."""
    words = [word for word in re.split(r"[\s,]+", failure["signature"]) if word not in (failure["oracle"], "(large)")]
    return failure["kind"], words, sorted(re.findall(r"(?<!\w)(?:-?inf|nan)\b", failure["summary"].lower()))


def is_same_result(reported_case: Json, shown: Json, folder: Path) -> bool:
    case = read_json(folder / "case.json")
    finding = read_json(folder / "finding.json")
    return bool("oracle" in finding and symptom(finding) == symptom(shown) and traits(case) == traits(reported_case)
                and switches(case) >= switches(reported_case))


def reported(settings: Settings, path: Path) -> Optional[Matcher]:
    """None if the reported Case does not show its fault, so that there is nothing to know it by."""
    report = read_json(path)
    shown = replay(settings, path, report["target"])
    if shown["status"] != "finding" or (shown["kind"] in RESULTS) != (report["kind"] in RESULTS):
        return None

    def is_same(folder: Path) -> bool:
        if shown["kind"] in RESULTS:
            alike = is_same_result(report["case"], shown, folder)
        else:
            alike = read_json(folder / "finding.json")["signature"] == shown["signature"]
        return alike and ("clean_on" not in report
                          or replay(settings, folder / "case.json", report["clean_on"])["status"] in ("ok", "rejected"))

    return is_same


def injected(settings: Settings, plugin: Path, kind: str) -> Matcher:
    """The patch is all that sets its plug-in apart from the kernels."""

    def is_same(folder: Path) -> bool:
        finding, case = read_json(folder / "finding.json"), folder / "case.json"
        # One bad index is an overrun or a crash, as its value has it.
        is_bad_index = kind == "out-of-bounds" and finding["signature"].startswith("invalid access")
        return bool((finding["kind"] == kind or is_bad_index)
                    and replay(settings, case, "kernels")["status"] in ("ok", "rejected", "over-budget")
                    and replay(settings, case, plugin)["status"] == "finding")

    return is_same
