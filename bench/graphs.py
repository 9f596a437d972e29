"""A campaign on graphs: how many are valid, the passes that fire, and its speed beside a bare loop."""

import os
import resource
import subprocess
from pathlib import Path

from common import ROOT, Json, Settings

TARGET = "onnxruntime@1.24.2"
SAMPLE = 2000


def bare_rate(settings: Settings, campaign: Path) -> float:
    """Graphs in a second of processor time, for a sample that is drawn as that campaign draws them."""
    folder = settings.folder()
    prefix = Path(settings.rankle("install", TARGET, "--json")["python"]).parent.parent
    subprocess.run(["cc", "-O2", ROOT / "targets/onnxruntime/bench/graph_loop.c", "-o", folder / "loop",
                    f"-I{prefix}/include/onnxruntime/core/session", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib",
                    "-Wl,--allow-shlib-undefined", "-lonnxruntime"], check=True)
    corpus = next(campaign.glob("corpus/*/graph"))
    subprocess.run(settings.command(TARGET, corpus, SAMPLE, folder, program="rankle-graph-sample"), check=True,
                   capture_output=True, env=os.environ | {"ORT_DISABLE_TELEMETRY": "1"})
    models = [path.name for path in folder.glob("*.onnx")]
    return float(subprocess.run(["./loop", *models], cwd=folder, check=True, capture_output=True).stdout)


def processor_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def measure(settings: Settings) -> Json:
    """Start-up and triage count against the campaign."""
    out = settings.keep / "graphs" if settings.keep else settings.folder()
    settings.rankle("install", TARGET, "--json")
    before = processor_seconds()
    summary = settings.rankle("fuzz", "--graphs", "--target", TARGET, "--time", settings.sweep_seconds, "--no-seeds",
                              "--seed", 1, "--out", out, "--json", may_refuse=True)
    seconds = processor_seconds() - before
    rate, bare = summary["cases"] / seconds, bare_rate(settings, out)
    return {"graphs": summary["cases"], "processor_seconds": round(seconds), "rate": round(rate), "bare": bare,
            "share": round(rate / bare, 3), "valid": round(summary["accepted"] / summary["cases"], 3),
            "compared": round(summary["compared"] / summary["cases"], 3), "passes": len(summary["passes_fired"]),
            "findings": len(summary["findings"])}
