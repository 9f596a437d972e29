"""Time to bug: each known bug and injected fault, from an empty corpus, stopping at the find."""

import re
import shutil
import signal
import statistics
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

import same_fault
from common import ROOT, Json, Settings, read_json


@dataclass
class Bug:
    name: str
    arguments: list[str]
    is_same: Optional[same_fault.Matcher]


@dataclass
class Trial:
    seconds: Optional[float] = None  # from the command's start until the finished finding is on disk
    counted: Optional[str] = None  # that finding's summary
    others: list[str] = field(default_factory=list)  # the signatures of the findings that did not count


def known_bug(settings: Settings, path: Path) -> Bug:
    report = read_json(path)
    against = ["--against", report["against"]] if "against" in report else []
    return Bug(path.stem, [report["fuzz"], "--target", report["target"], *against], same_fault.reported(settings, path))


def injected_fault(settings: Settings, patch: Path) -> Bug:
    operator, kind = (re.findall(rf"^{key}: (\S+)", patch.read_text(), re.MULTILINE)[0] for key in ("Operator", "Kind"))
    plugin = settings.build / "faults" / patch.stem / "plugin.so"
    return Bug(patch.stem, [operator, "--target", str(plugin)], same_fault.injected(settings, plugin, kind))


def try_to_find(settings: Settings, bug: Bug, seed: int) -> Trial:
    trial = Trial()
    if not bug.is_same:
        return trial
    limit, out, start = settings.bug_seconds, settings.folder(), time.time()
    command = settings.command("fuzz", *bug.arguments, "--no-seeds", "--seed", seed, "--time", limit,
                               "--out", out)
    seen: set[Path] = set()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as fuzzer:
        running = True
        while running and trial.counted is None:
            running = fuzzer.poll() is None
            time.sleep(0.1)
            for folder in sorted(set(out.glob("findings/[!.]*")) - seen):
                seen.add(folder)
                finding, seconds = read_json(folder / "finding.json"), (folder / "case.json").stat().st_mtime - start
                if seconds <= limit and bug.is_same(folder):
                    trial.seconds, trial.counted = round(seconds, 1), finding["summary"]
                    break
                trial.others.append(finding["signature"])
        fuzzer.send_signal(signal.SIGINT)
    if fuzzer.returncode == 2 and not seen:
        trial.others.append("rankle fuzz gave status 2")
    shutil.rmtree(out)
    return trial


def measure_all(settings: Settings, bugs: list[Bug]) -> Json:
    pairs = [(bug, seed) for bug in bugs for seed in settings.seeds]
    done = iter(settings.each(lambda pair: try_to_find(settings, *pair), pairs))
    trials = {bug.name: [next(done) for _ in settings.seeds] for bug in bugs}
    rows = {name: [trial.seconds for trial in row] for name, row in trials.items()}
    medians = {name: statistics.median(float("inf") if each is None else each for each in row)
               for name, row in rows.items()}
    missed = [name for name, median in medians.items() if median == float("inf")]
    return {"seconds": rows, "found": len(rows) - len(missed), "missed": missed,
            "not_shown": [bug.name for bug in bugs if not bug.is_same],
            "median": {name: median for name, median in medians.items() if name not in missed},
            "counted": {name: [trial.counted for trial in row] for name, row in trials.items()},
            "not_counted": {name: sorted({other for trial in row for other in trial.others})
                            for name, row in trials.items()}}


def real(settings: Settings) -> Json:
    if not settings.known_bugs:
        return {"skipped": "--known-bugs was not given"}
    paths = sorted(settings.known_bugs.glob("*.json"))
    if not paths:
        raise SystemExit(f"{settings.known_bugs} has no report")
    return measure_all(settings, [known_bug(settings, path) for path in paths])


def injected(settings: Settings) -> Json:
    subprocess.run(["cmake", "--build", settings.build, "--target", "faults"], check=True)
    patches = sorted((ROOT / "tests" / "faults").glob("*.patch"))
    return measure_all(settings, [injected_fault(settings, patch) for patch in patches])
