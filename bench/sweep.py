"""All of a library's operators, side by side with a blind baseline, on one core each."""

import json
import statistics
import subprocess

from common import Json, Settings, rate, read_json

FATAL = {"out-of-bounds", "use-after-free", "undefined-behavior", "crash", "abort", "memory"}


def beside_baseline(settings: Settings, target: str, seconds: int) -> Json:
    python, out = settings.rankle("install", target, "--json")["python"], (settings.keep or settings.work) / target
    out.mkdir(parents=True)
    command = ["unshare", "--map-root-user", "--net", python, str(settings.baseline), target.split("@")[0],
               str(seconds)]
    with open(out / "baseline.json", "w+") as result:
        with subprocess.Popen(command, stdout=result, stderr=subprocess.DEVNULL):
            summary = settings.rankle("fuzz", "--target", target, "--time", seconds, "--no-seeds", "--seed", 1,
                                      "--oracles", "none", "--out", out, "--json")
        result.seek(0)
        baseline = json.load(result)["operators"]
    ours = read_json(out / "stats.json")["operators"]
    shared = [name for name in baseline if name in ours]

    failing = {row["id"] for row in settings.rankle("verify", out, "--target", target, "--json")
               if row["results"][0]["outcome"] == "fails"}
    replayed = [finding for finding in summary["findings"] if finding["kind"] in FATAL and finding["id"] in failing]
    found = {name for finding in replayed for name in finding["operators"]} & set(shared)
    not_memory = {name for finding in replayed if finding["kind"] != "memory" for name in finding["operators"]}
    crashed = {name for name in shared if "signal" in baseline[name]}
    # An operator that the baseline crashed did not use all of its time, so its rate is not known.
    speedups = [rate(ours[name]) / max(baseline[name]["calls"] * len(baseline) / seconds, 1)
                for name in shared if name not in crashed]
    return {"seconds": seconds, "operators": len(ours),
            "with_a_case_accepted": sum(row["accepted"] > 0 for row in ours.values()),
            "findings": len(summary["findings"]), "replay": len(failing), "fatal_that_replay": len(replayed),
            "reproduced": sum(finding["reproduced"] for finding in summary["findings"]),
            "shared_operators": len(shared), "rankle_crashed": len(found), "baseline_crashed": len(crashed),
            "both_crashed": len(found & crashed), "rankle_crashed_without_memory": len(found & not_memory),
            "distinct_findings": sum(not found.isdisjoint(finding["operators"]) for finding in replayed),
            "median_speedup": round(statistics.median(speedups), 1) if speedups else None}


def measure(settings: Settings) -> Json:
    if not settings.baseline:
        return {"skipped": "--baseline was not given"}
    return {target: beside_baseline(settings, target, settings.sweep_seconds) for target in settings.libraries}
