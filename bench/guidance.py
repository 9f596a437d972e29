"""What coverage guidance and the structured mutator add, in blocks reached on operators with shape rules."""

import shutil
import statistics
from collections import Counter
from pathlib import Path

from common import Json, Settings

OPERATORS = {
    "onnxruntime": ["onnx::" + name for name in """
        Conv ConvTranspose ConvInteger QLinearConv MaxPool AveragePool LpPool MaxUnpool MaxRoiPool RoiAlign
        Resize GridSample Col2Im ScatterND ScatterElements GatherND Pad LSTM GRU RNN""".split()],
    "tensorflow": ["tf::" + name for name in """
        Conv2D Conv3D Conv2DBackpropInput Conv2DBackpropFilter DepthwiseConv2dNative Dilation2D MaxPool AvgPool
        MaxPool3D AvgPoolGrad MaxPoolGrad ResizeBilinear ResizeBicubic CropAndResize ScatterNd
        TensorScatterAdd StridedSlice LSTMBlockCell BlockLSTM GRUBlockCell""".split()],
    "pytorch": ["aten::" + name for name in """
        conv1d conv2d conv3d conv_transpose2d.input convolution max_pool2d max_pool3d avg_pool2d
        adaptive_avg_pool2d adaptive_max_pool2d upsample_bilinear2d upsample_nearest3d grid_sampler_2d col2im
        scatter.src scatter_reduce.two index_put lstm_cell gru_cell rnn_tanh_cell""".split()],
}


def fuzz(settings: Settings, target: str, operator: str, out: Path, *options: object) -> None:
    settings.rankle("fuzz", operator, "--target", target, "--no-seeds", "--oracles", "none",
                    "--time", 3 if settings.quick else 10, "--out", out, "--json", *options)


def known_crashes(settings: Settings, target: str, operator: str) -> Path:
    """A campaign with no corpus. Trials start from it, so that one which finds more is not charged the triage."""
    out = settings.folder()
    fuzz(settings, target, operator, out, "--seed", 100)
    shutil.rmtree(out / "corpus")
    return out


def blocks_of(settings: Settings, target: str, operator: str, start: Path, seed: int, options: list[str]) -> set[int]:
    out = shutil.copytree(start, settings.folder(), dirs_exist_ok=True)
    fuzz(settings, target, operator, out, "--seed", seed, "--list-blocks", out / "blocks", *options)
    blocks = set(map(hash, (out / "blocks").read_text().splitlines()))
    shutil.rmtree(out)
    return blocks


def compare(settings: Settings, target: str, handicap: str) -> Json:
    """A block is particular to an operator if fewer than a quarter of the operators reach it."""
    operators = OPERATORS[target.split("@")[0]][:: 4 if settings.quick else 1]
    trials = [(operator, seed, lamed) for operator in operators for seed in settings.seeds for lamed in (0, 1)]
    starts = dict(zip(operators, settings.each(lambda name: known_crashes(settings, target, name), operators)))
    reached = dict(zip(trials, settings.each(
        lambda trial: blocks_of(settings, target, trial[0], starts[trial[0]], trial[1], [handicap] * trial[2]),
        trials)))
    users = Counter(block for operator in operators
                    for block in set().union(*(reached[trial] for trial in trials if trial[0] == operator)))
    common = {block for block, count in users.items() if count >= max(len(operators) / 4, 2)}

    def median(operator: str, lamed: int, left_out: set[int]) -> float:
        return statistics.median(len(reached[operator, seed, lamed] - left_out) for seed in settings.seeds)

    rows = {operator: {"all": [median(operator, lamed, set()) for lamed in (0, 1)],
                       "particular": [median(operator, lamed, common) for lamed in (0, 1)]}
            for operator in operators}
    ratios = {kind: round(statistics.median(row[kind][0] / max(row[kind][1], 1) for row in rows.values()), 3)
              for kind in ("all", "particular")}
    return {"operators": rows, "median_ratio": ratios,
            "wins": sum(row["all"][0] > row["all"][1] for row in rows.values())}


def coverage(settings: Settings) -> Json:
    return {target: compare(settings, target, "--unguided") for target in settings.libraries}


def mutator(settings: Settings) -> Json:
    return {target: compare(settings, target, "--no-mutator") for target in settings.libraries}
