"""Cases a second: beside each library's bare loop, between engines and jobs, and past a shallow crash."""

import subprocess
from pathlib import Path

from common import ROOT, Json, Settings

LINKED = {"onnxruntime": ["-lonnxruntime"], "tensorflow": ["-ltensorflow"],
          "pytorch": ["-std=c++20", "-Wl,--no-as-needed", "-ltorch_cpu", "-lc10"]}
WRITE_MODEL = """
import sys
from onnx import TensorProto, helper, save
a, b, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in "aby")
graph = helper.make_graph([helper.make_node("Min", ["a", "b"], ["y"])], "min", [a, b], [y])
save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), sys.argv[1])
"""


def build_bare_loop(settings: Settings, target: str) -> list[Path]:
    """The program, and the arguments that follow its seconds."""
    name, folder = target.split("@")[0], settings.folder()
    python = Path(settings.rankle("install", target, "--json")["python"])
    prefix, source = python.parent.parent, next((ROOT / "targets" / name / "bench").glob("loop.*"))
    includes = [f"-I{path}" for path in [ROOT / "bench", prefix / "include",
                                         prefix / "include/onnxruntime/core/session"]]
    subprocess.run(["g++" if name == "pytorch" else "cc", "-O2", source, "-o", folder / "loop", *includes,
                    f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-Wl,--allow-shlib-undefined",
                    *LINKED[name]], check=True)
    if name != "onnxruntime":
        return [folder / "loop"]
    subprocess.run([python, "-c", WRITE_MODEL, folder / "min.onnx"], check=True)
    return [folder / "loop", folder / "min.onnx"]


def native(settings: Settings) -> Json:
    rows, seconds = {}, 1 if settings.quick else 3
    for target in settings.libraries:
        program, *rest = build_bare_loop(settings, target)
        bare = float(subprocess.run([program, str(seconds), *rest], check=True, capture_output=True).stdout)
        row = settings.rankle("speed", target, seconds, settings.folder(), program="rankle-measure")
        rows[target] = row | {"bare": bare, "share": round(row["with_coverage"] / bare, 3),
                              "coverage_ratio": round(row["with_coverage"] / row["without_coverage"], 3)}
    return rows


def engines(settings: Settings) -> Json:
    """Whole campaigns on `add`, start-up and triage included."""
    rows, seconds = {}, 5 if settings.quick else 20
    for target in settings.libraries:
        variants: dict[str, list[str]] = {"libfuzzer": [], "afl": ["--engine", "afl"], "two_jobs": ["--jobs", "2"]}
        row = {name: round(settings.fuzz(target, seconds, "add", "--seed", 1, *more)["add"]["cases"] / seconds)
               for name, more in variants.items()}
        rows[target] = row | {"jobs_ratio": round(row["two_jobs"] / row["libfuzzer"], 2)}
    return rows


def recovery(settings: Settings) -> Json:
    """An operator that crashes within its first cases, beside a healthy one of like cost. Triage counts."""
    seconds, crashing, healthy = 10 if settings.quick else 60, "tf::LSTMBlockCell", "tf::GRUBlockCell"
    trials: list[tuple[str, list[str]]] = [(crashing, []), (healthy, []), (crashing, ["--no-skips"])]
    rows = settings.each(
        lambda trial: settings.fuzz("tensorflow@2.19.1", seconds, trial[0], "--seed", 1, *trial[1])[trial[0]], trials)
    rates = [row["cases"] / seconds for row in rows]
    return {"crashing": round(rates[0]), "healthy": round(rates[1]), "without_skips": round(rates[2]),
            "ratio": round(rates[0] / rates[1], 2)}


def sameness(settings: Settings) -> Json:
    trials = [(target, threads) for target in settings.libraries for threads in (1, 2)]
    cases = 5000 if settings.quick else 100000
    rows = settings.each(lambda trial: settings.rankle("same", trial[0], cases, trial[1], program="rankle-measure"),
                         trials)
    return {f"{target}, {threads} threads": row for (target, threads), row in zip(trials, rows)}
