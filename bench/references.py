"""How many operators the references judge, and what the oracles cost."""

import statistics

from common import Json, Settings, rate, read_json

# Operators of unlike cost, described and not.
TIMED = {"onnxruntime": ["add", "softmax", "conv", "onnx::Elu", "onnx::LRN"],
         "tensorflow": ["add", "softmax", "conv", "tf::Lgamma", "tf::Cumprod"],
         "pytorch": ["add", "softmax", "conv", "aten::lgamma", "aten::cumprod"]}


def is_standard(entry: Json) -> bool:
    """ONNX Runtime's own domains have no specification for a reference to follow."""
    return bool(entry["op"].split("::")[0] in ("onnx", "tf", "aten"))


def share_judged(entries: list[Json], operators: Json) -> Json:
    """A described operator's short name is left out, since it stands for operators that are listed too."""
    own = {entry["name"]: operators.get(entry["name"], {}) for entry in entries
           if entry["harness"] == "schema-driven" and is_standard(entry) and not entry["private"]
           and not entry["random"] and "random" not in operators.get(entry["name"], {}).get("excluded", {})}
    # An operator with one kernel for all processors runs the same code at every instruction-set level.
    floating = {name: set(row.get("references", {})) - {"instructions"} for name, row in own.items()
                if row.get("floating")}
    names = sorted({reference for references in floating.values() for reference in references})
    return {"return_floats": len(floating), "judged": sum(map(bool, floating.values())),
            "by": {name: sum(name in references for references in floating.values()) for name in names},
            "not_judged": sorted(name for name, references in floating.items() if not references),
            "none_accepted": sorted(name for name, row in own.items() if not row.get("accepted"))}


def judged(settings: Settings) -> Json:
    """One campaign with all oracles on each library."""

    def campaign(target: str) -> Json:
        out = (settings.keep or settings.work) / f"references-{target}"
        settings.rankle("fuzz", "--target", target, "--time", settings.sweep_seconds, "--seed", 1, "--out", out,
                        "--json", may_refuse=True)
        return share_judged(settings.rankle("ops", "--target", target, "--json"),
                            read_json(out / "stats.json")["operators"])

    return dict(zip(settings.libraries, settings.each(campaign, settings.libraries)))


def cost(settings: Settings) -> Json:
    """Cases a second of fuzzing with all oracles, to those with none. The two run side by side."""
    rows = {}
    for target in settings.libraries:
        names = TIMED[target.split("@")[0]]
        seconds = len(names) * (2 if settings.quick else 8)

        def rates(oracles: str) -> list[float]:
            out = settings.folder()
            settings.rankle("fuzz", *names, "--target", target, "--time", seconds, "--seed", 1, "--oracles", oracles,
                            "--out", out, "--json")
            operators = read_json(out / "stats.json")["operators"]
            return [rate(operators[name]) for name in names]

        ratios = [round(each / none, 2) for each, none in zip(*settings.each(rates, ["all", "none"]))]
        rows[target] = {"ratios": dict(zip(names, ratios)), "median": statistics.median(ratios)}
    return rows
