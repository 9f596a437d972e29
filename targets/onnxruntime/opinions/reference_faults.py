"""The calls that onnx.reference is not asked about: it is wrong there, or the specification has no answer."""

from fnmatch import fnmatchcase
from typing import Any, Callable, Dict, List, Tuple

import numpy as np
from onnx import defs, helper


class Call:
    def __init__(self, model: Any, inputs: Dict[str, Any]) -> None:
        node = model.graph.node[0]
        self.op: str = node.op_type
        self.opset: int = next(opset.version for opset in model.opset_import if not opset.domain)
        self.attrs = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
        self.inputs: List[Any] = [inputs.get(name) for name in node.input] + [None] * 8
        self.outputs = len(node.output)
        self.x = self.inputs[0]


def has_nan(call: Call) -> bool:
    values = [array for array in call.inputs if array is not None]
    values += [np.asarray(value) for value in call.attrs.values() if isinstance(value, (float, list))]
    return any(array.dtype.kind == "f" and np.isnan(array).any() for array in values)


def is_later(op: str, opset: int) -> bool:
    try:
        defs.get_schema(op, opset)
    except defs.SchemaError:
        return True
    return False


def takes_integers(call: Call) -> bool:
    return bool(call.x.dtype.kind in "iu")


def overflows(call: Call) -> bool:
    power = 2 if call.op == "ReduceSumSquare" else 1
    return takes_integers(call) and (np.abs(call.x.astype("float64")) ** power).sum() > np.iinfo(call.x.dtype).max


def spans_axes(call: Call) -> bool:
    axis = call.attrs.get("axis", 1) % call.x.ndim
    return call.opset < 13 and ("axis" not in call.attrs and call.x.ndim > 2 or axis < call.x.ndim - 1)


def uses_recurrent_options(call: Call) -> bool:
    lengths = call.inputs[4]
    return bool({"clip", "activations"} & set(call.attrs) and call.op != "RNN" or "clip" in call.attrs
                or call.attrs.get("input_forget") or call.attrs.get("direction", b"forward") != b"forward"
                or lengths is not None and (lengths != call.x.shape[0]).any())


def has_uneven_windows(call: Call) -> bool:
    return bool(any(call.attrs.get("pads", [])) or call.attrs.get("ceil_mode")
                or call.attrs.get("auto_pad", b"NOTSET") not in (b"NOTSET", b"VALID"))


def is_flat(call: Call) -> bool:
    axes = tuple(call.attrs.get("axes", (0, 2, 3)))
    x = call.x.astype("float64")
    return not axes or bool((x.var(axes) <= 1e-3 * (x * x).mean(axes) + 1e-10).any())


Row = Tuple[str, str, Callable[[Call], Any]]

UNDEFINED: List[Row] = [
    ("*", "the specification seldom says what becomes of NaN", has_nan),
    ("*", "this opset does not have the operator", lambda call: is_later(call.op, call.opset)),
    ("Dropout", "the mask is defined from opset 12", lambda call: call.opset < 12 and call.outputs > 1),
    ("AffineGrid", "an axis of one element has no two corners to align",
     lambda call: call.attrs.get("align_corners") and 1 in call.inputs[1][2:]),
    ("BitShift", "a shift by the whole width is open", lambda call: (call.inputs[1] >= 8 * call.x.itemsize).any()),
    ("*Window MelWeightMatrix", "no rounding to integers is named",
     lambda call: call.attrs.get("output_datatype", 1) not in (1, 10, 11, 16)),
    ("ReduceL2 ReduceLogSum* ReduceMean Shrink", "no rounding to integers is named", takes_integers),
    ("ReduceL1 ReduceSumSquare", "integer overflow is open", overflows),
    ("MeanVarianceNormalization", "the result for next to no variance rests on an epsilon that is not named", is_flat),
    ("Reduce* Squeeze Unsqueeze Compress ReverseSequence", "the second input is a vector",
     lambda call: call.inputs[1] is not None and call.inputs[1].ndim != 1),
    ("*Loss", "there is one weight for each class",
     lambda call: call.inputs[2] is not None and call.inputs[2].shape != call.x.shape[1:2]),
    ("TfIdfVectorizer", "there is only one pool", lambda call: {"pool_int64s", "pool_strings"} <= set(call.attrs)),
    ("ReverseSequence", "the two axes are 0 and 1",
     lambda call: {call.attrs.get("batch_axis", 1), call.attrs.get("time_axis", 0)} != {0, 1}),
    ("MaxUnpool", "the text and the example place indices differently in an output_shape",
     lambda call: call.inputs[2] is not None),
    ("MaxUnpool", "the order of writes to one place is open",
     lambda call: np.unique(call.inputs[1]).size < call.inputs[1].size),
]

WRONG: List[Row] = [
    ("BatchNormalization", "before opset 14 it mixes the batch's statistics in", lambda call: call.opset < 14),
    ("Hardmax Softmax LogSoftmax", "it does not flatten the input, as opsets before 13 do", spans_axes),
    ("GlobalMaxPool", "it takes images of rank 4 only", lambda call: call.x.ndim != 4),
    ("GRU LSTM RNN", "it ignores these arguments", uses_recurrent_options),
    ("LpNormalization", "it leaves out the absolute value",
     lambda call: call.attrs.get("p") == 1 and (call.x < 0).any()),
    ("LpPool", "it scales a mean by the size of a whole window", has_uneven_windows),
    ("LRN", "it visits only as many channels as the batch has items", lambda call: call.x.shape[0] < call.x.shape[1]),
    ("RoiAlign", "it shifts by half a pixel, which opsets before 16 do not", lambda call: call.opset < 16),
    ("Unique", "it always sorts a lone output", lambda call: call.attrs.get("sorted") == 0 and call.outputs == 1),
]


def is_unreliable(call: Call) -> bool:
    return any(any(fnmatchcase(call.op, pattern) for pattern in operators.split()) and applies(call)
               for operators, _, applies in UNDEFINED + WRONG)
