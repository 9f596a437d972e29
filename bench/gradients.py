"""For how many of PyTorch's differentiable operators a campaign compares a derivative."""

import os
import subprocess
from pathlib import Path

from common import ROOT, Json, Settings, read_json

TARGET = "pytorch@2.14.1"
RUNS = 200


def differentiable() -> list[str]:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "rankle"
    python = Path(os.environ.get("RANKLE_CACHE", cache)) / "libraries" / TARGET.replace("@", "-") / "bin/python"
    script = ROOT / "targets/pytorch/bench/list_differentiable.py"
    return subprocess.run([python, "-B", script], capture_output=True, text=True, check=True).stdout.split()


def reach(settings: Settings) -> Json:
    """An operator that is left out is a miss. One with no kernel for the CPU is not listed, and does not count."""
    listed = {entry["name"]: entry for entry in settings.rankle("ops", "--target", TARGET, "--json")}
    names = [name for name in differentiable() if name in listed][:20 if settings.quick else None]
    out = (settings.keep or settings.work) / "gradients"
    settings.rankle("fuzz", *(name for name in names if listed[name]["harness"] != "left-out"), "--target", TARGET,
                    "--oracles", "gradient", "--runs", RUNS, "--seed", 1, "--jobs", settings.cores, "--out", out,
                    "--json", may_refuse=True)
    operators = read_json(out / "stats.json")["operators"]
    missed = [name for name in names if not operators.get(name, {}).get("gradients")]
    return {"differentiable": len(names), "compared": len(names) - len(missed), "not_compared": missed}
