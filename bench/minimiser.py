"""Rankle's minimiser beside afl-tmin and libFuzzer's -minimize_crash, on one crash of each injected fault."""

import math
import os
import re
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path

from common import ROOT, Json, Settings, read_json

# The kinds that end a harness with no oracle, which is all that the other two tools can follow.
CRASHES = {"out-of-bounds", "undefined-behavior", "abort"}
DRAWS = 20
RUNS_A_ROUND = 10000
ENGINES = {"libfuzzer": ["clang", "-fsanitize=fuzzer"],
           "afl": ["afl-clang-fast", "/usr/lib/afl/libAFLDriver.a"]}
ARCHIVES = ["standalone", "harness", "case", "case-proto", "plugin", "kernels"]
ENVIRONMENT = {"AFL_QUIET": "1", "ASAN_OPTIONS": "abort_on_error=1:symbolize=0:detect_leaks=0",
               "UBSAN_OPTIONS": "abort_on_error=1:symbolize=0"}


@dataclass
class Crash:
    settings: Settings
    operator: str
    plugin: Path
    folder: Path

    @property
    def file(self) -> Path:
        return self.folder / "crash-drawn"

    def run(self, *command: object) -> str:
        done = subprocess.run(list(map(str, command)), cwd=self.folder, env=os.environ | ENVIRONMENT,
                              text=True, errors="replace", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        if done.returncode:
            raise RuntimeError(done.stdout[-2000:])
        return done.stdout

    def elements(self, *files: Path) -> Json:
        return self.settings.rankle(self.operator, *files, program="rankle-elements")

    def triage(self, file: Path) -> Json:
        return self.settings.rankle("triage", file, "--op", self.operator, "--target", self.plugin,
                                    "--out", self.folder / "out", "--json", may_refuse=True)[0].get("id")

    def harness(self, engine: str) -> Path:
        """The operator's harness for an engine, on the very plug-in that Rankle loads."""
        compiler, driver = ENGINES[engine]
        self.run(compiler, "-fsanitize=address,undefined", f'-DRK_HARNESS_OPERATOR="{self.operator}"',
                 ROOT / "harnesses/standalone/entry.c", self.plugin, f"-L{self.settings.build}/lib",
                 *(f"-lrankle-{name}" for name in ARCHIVES), "-l:libprotobuf-c.a", driver, "-o", engine)
        return self.folder / engine


def draw_crash(settings: Settings, patch: Path) -> Crash:
    """The largest of the first failing cases that the generator and the mutator give."""
    operator = re.findall(r"^Operator: (\S+)", patch.read_text(), re.MULTILINE)[0]
    crash = Crash(settings, operator, settings.build / "faults" / patch.stem / "plugin.so", settings.folder())
    subprocess.run([settings.build / "tests/failing-cases", crash.plugin, operator, str(DRAWS), crash.folder],
                   check=True)
    files = sorted(crash.folder.iterdir())
    max(zip(crash.elements(*files), files))[1].rename(crash.file)
    return crash


def by_afl(crash: Crash, result: Path) -> int:
    log = crash.run("afl-tmin", "-i", crash.file, "-o", result, "--", crash.harness("afl"))
    log = re.sub(r"\x1b\[[\d;]*m", "", log)
    if "crash mode" not in log:
        raise RuntimeError(f"{crash.plugin} does not crash under afl-tmin")
    return int(re.findall(r"execs done : (\d+)", log)[0])


def by_libfuzzer(crash: Crash, result: Path) -> int:
    """A round replays the input, and mutates it until a shorter one crashes. The mutants of the last round,
    which finds none, are not counted: their number is only RUNS_A_ROUND."""
    log = crash.run(crash.harness("libfuzzer"), "-minimize_crash=1", f"-runs={RUNS_A_ROUND}", "-seed=1",
                    "-print_final_stats=1", f"-exact_artifact_path={result}", crash.file)
    if not result.exists():
        result.write_bytes(crash.file.read_bytes())
    return log.count("caused a crash") + sum(map(int, re.findall(r"number_of_executed_units: (\d+)", log)))


def compare(settings: Settings, patch: Path) -> Json:
    crash = draw_crash(settings, patch)
    fault = crash.triage(crash.file)
    finding = crash.folder / "out/findings" / fault
    left = sum(math.prod(tensor["shape"]) for tensor in read_json(finding / "case.json")["inputs"] if tensor)
    row = {"elements": crash.elements(crash.file)[0],
           "rankle": {"elements": left, "replays": read_json(finding / "finding.json")["replays"]}}
    for tool, minimise in ("afl-tmin", by_afl), ("libfuzzer", by_libfuzzer):
        result = crash.folder / f"crash-{tool.replace('-', '_')}"
        replays = minimise(crash, result)
        row[tool] = {"elements": crash.elements(result)[0], "replays": replays,
                     "same_fault": crash.triage(result) == fault}
    return row


def measure(settings: Settings) -> Json:
    subprocess.run(["cmake", "--build", settings.build, "--target", "faults", "failing-cases"], check=True)
    patches = [patch for patch in sorted((ROOT / "tests/faults").glob("*.patch"))
               if re.findall(r"^Kind: (\S+)", patch.read_text(), re.MULTILINE)[0] in CRASHES]
    patches = patches[::4] if settings.quick else patches
    rows = settings.each(lambda patch: compare(settings, patch), patches)
    medians = {tool: {figure: statistics.median(row[tool][figure] for row in rows)
                      for figure in ("elements", "replays")} for tool in ("rankle", "afl-tmin", "libfuzzer")}
    return {"crashes": {patch.stem: row for patch, row in zip(patches, rows)},
            "median": {"elements": statistics.median(row["elements"] for row in rows), **medians}}
