"""All of a library's operators: beside a blind baseline, on one core each; and in a first campaign."""

import os
import statistics
import subprocess
from collections import Counter
from pathlib import Path

from common import Json, Settings, rate, read_json

FATAL = {"out-of-bounds", "use-after-free", "undefined-behavior", "crash", "abort"}
RESOURCES = {"memory", "hang", "leak"}
INVALID_ENUM = "calls with a number that is no "


def causes_by_input(findings: list[Json]) -> dict[str, int]:
    """A cause counts once, as its worst finding does. `findings` are in order of priority."""
    worst = {finding["cause"]: finding for finding in reversed(findings)}
    return dict(Counter("resource use" if finding["kind"] in RESOURCES else finding.get("input", "not known")
                        for finding in worst.values()))


def on_core(core: int, command: list[str]) -> list[str]:
    return ["taskset", "--cpu-list", str(core), *command]


def run_both(settings: Settings, target: str, out: Path) -> None:
    """What `out` has from an earlier run is not run again."""
    python, seconds = settings.rankle("install", target, "--json")["python"], settings.sweep_seconds
    commands = {"rankle.json": settings.command("fuzz", "--target", target, "--time", seconds, "--no-seeds",
                                                "--seed", 1, "--oracles", "none", "--out", out / "campaign", "--json"),
                "baseline.json": ["unshare", "--map-root-user", "--net", python, str(settings.baseline),
                                  target.split("@")[0], str(seconds)]}
    cores, running = sorted(os.sched_getaffinity(0)), []
    for core, (name, command) in zip((cores[0], cores[-1]), commands.items()):
        if not (out / name).exists():
            with open(out / name, "w") as result:
                running.append(subprocess.Popen(on_core(core, command), stdout=result, stderr=subprocess.DEVNULL))
    for process in running:
        process.wait()


def beside_baseline(settings: Settings, target: str) -> Json:
    out, seconds = (settings.keep or settings.work) / target, settings.sweep_seconds
    out.mkdir(parents=True, exist_ok=True)
    run_both(settings, target, out)
    baseline, findings = read_json(out / "baseline.json")["operators"], read_json(out / "rankle.json")["findings"]
    ours = read_json(out / "campaign" / "stats.json")["operators"]
    shared = [name for name in baseline if name in ours]

    fatal = [finding for finding in findings if finding["kind"] in FATAL]
    failing = {row["id"] for row in settings.rankle("verify", out / "campaign", "--target", target, "--json")
               if row["results"][0]["outcome"] == "fails"}
    counted = [finding for finding in fatal if finding["id"] in failing and INVALID_ENUM not in finding["signature"]]
    found = {name for finding in counted for name in finding["operators"]} & set(shared)
    found_any = {name for finding in findings for name in finding["operators"]}
    crashed = {name for name in shared if "signal" in baseline[name]}
    # An operator that the baseline crashed did not use all of its time, so its rate is not known.
    speedups = [rate(ours[name]) / max(baseline[name]["calls"] * len(baseline) / seconds, 1)
                for name in shared if name not in crashed]
    return {"seconds": seconds, "operators": len(ours),
            "with_a_case_accepted": sum(row["accepted"] > 0 for row in ours.values()),
            "findings": len(findings), "replay": len(failing), "causes": causes_by_input(findings),
            "reproduced": sum(finding["reproduced"] for finding in findings),
            "shared_operators": len(shared), "rankle_crashed": len(found), "baseline_crashed": len(crashed),
            "both_crashed": len(found & crashed), "missed": sorted(crashed - found),
            "missed_with_no_finding": sorted(crashed - found_any),
            "shared_causes": len({finding["cause"] for finding in counted if found & set(finding["operators"])}),
            "median_speedup": round(statistics.median(speedups), 1) if speedups else None}


def measure(settings: Settings) -> Json:
    if not settings.baseline:
        return {"skipped": "--baseline was not given"}
    return {target: beside_baseline(settings, target) for target in settings.libraries}


def first_campaign(settings: Settings, target: str) -> Json:
    out = (settings.keep or settings.work) / f"first-{target}"
    summary = settings.rankle("fuzz", "--target", target, "--time", 60 if settings.quick else 300, "--seed", 41,
                              "--out", out, "--json")
    stats, findings = read_json(out / "stats.json"), summary["findings"]
    wall = sum(campaign["wall_seconds"] for campaign in stats["campaigns"].values())
    fuzzing = sum(row["seconds"] for row in stats["operators"].values())
    lines = [sum(map(bool, map(str.strip, path.read_text().splitlines()))) for path in out.glob("findings/*/repro.py")]
    return {"wall_seconds": round(wall), "fuzzing_seconds": round(fuzzing), "share": round(fuzzing / wall, 3),
            "operators": len(stats["operators"]), "not_reached": len(summary["not_reached"]),
            "findings": len(findings), "causes": causes_by_input(findings),
            "titles": len({finding["title"] for finding in findings}),
            "with_trigger": sum("trigger" in finding for finding in findings),
            "reproduced": sum(finding["reproduced"] for finding in findings),
            "median_lines": statistics.median(lines) if lines else None}


def first(settings: Settings) -> Json:
    """With default options, one after the other, so that triage has a spare core."""
    return {target: first_campaign(settings, target) for target in settings.libraries}
