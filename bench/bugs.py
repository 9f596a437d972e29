"""Time to bug: each known bug and injected fault, from an empty corpus, stopping at the find."""

import re
import shutil
import signal
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional

from common import ROOT, Json, Settings, read_json


@dataclass
class Bug:
    name: str
    arguments: list[str]
    is_same: Callable[[Path], bool]  # takes a finding's folder


def known_bug(settings: Settings, path: Path) -> Bug:
    """The same fault has the signature of the reported case. A wrong result may be seen by another oracle, so
    it needs the same operator and kind of difference, and must be gone where the report says that it is."""
    report = read_json(path)
    shown = settings.rankle("run", path, "--target", report["target"], "--json")
    against = ["--against", report["against"]] if "against" in report else []

    def is_same(folder: Path) -> bool:
        finding = read_json(folder / "finding.json")
        if report["kind"] != "wrong-result":
            return bool(finding["signature"] == shown.get("signature"))
        if finding["kind"] != "wrong-result" or finding.get("difference") != shown.get("difference"):
            return False
        if "clean_on" not in report:
            return True
        later = settings.rankle("run", folder / "case.json", "--target", report["clean_on"], "--json")
        return bool(later["status"] != "finding")

    return Bug(path.stem, [report["fuzz"], "--target", report["target"], *against], is_same)


def injected_fault(settings: Settings, patch: Path) -> Bug:
    operator = re.findall(r"^Operator: (\S+)", patch.read_text(), re.MULTILINE)[0]
    plugin = settings.build / "faults" / patch.stem / "plugin.so"
    return Bug(patch.stem, [operator, "--target", str(plugin)], lambda folder: True)


def time_to(settings: Settings, bug: Bug, seed: int) -> Optional[float]:
    """Seconds from the command's start until the finished finding is on disk; None for a miss."""
    limit, out, start = 20 if settings.quick else 120, settings.folder(), time.time()
    command = settings.command("fuzz", *bug.arguments, "--no-seeds", "--seed", seed, "--time", limit,
                               "--out", out)
    seen: set[Path] = set()
    found = None
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as fuzzer:
        running = True
        while running and found is None:
            running = fuzzer.poll() is None
            time.sleep(0.1)
            for folder in sorted(set(out.glob("findings/[!.]*")) - seen):
                seen.add(folder)
                if found is None and bug.is_same(folder):
                    found = (folder / "case.json").stat().st_mtime - start
        fuzzer.send_signal(signal.SIGINT)
    shutil.rmtree(out)
    return round(found, 1) if found is not None and found <= limit else None


def measure_all(settings: Settings, bugs: list[Bug]) -> Json:
    trials = [(bug, seed) for bug in bugs for seed in settings.seeds]
    times = iter(settings.each(lambda trial: time_to(settings, *trial), trials))
    rows = {bug.name: [next(times) for _ in settings.seeds] for bug in bugs}
    medians = {name: statistics.median(float("inf") if each is None else each for each in row)
               for name, row in rows.items()}
    missed = [name for name, median in medians.items() if median == float("inf")]
    return {"seconds": rows, "found": len(rows) - len(missed), "missed": missed,
            "median": {name: median for name, median in medians.items() if name not in missed}}


def real(settings: Settings) -> Json:
    if not settings.known_bugs:
        return {"skipped": "--known-bugs was not given"}
    paths = sorted(settings.known_bugs.glob("*.json"))
    return measure_all(settings, [known_bug(settings, path) for path in paths])


def injected(settings: Settings) -> Json:
    subprocess.run(["cmake", "--build", settings.build, "--target", "faults"], check=True)
    patches = sorted((ROOT / "tests" / "faults").glob("*.patch"))
    return measure_all(settings, [injected_fault(settings, patch) for patch in patches])
