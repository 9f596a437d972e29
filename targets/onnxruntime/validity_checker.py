"""Whether ONNX's checker and shape inference take the call in call.py. See triage/validity.h."""

import sys
import warnings
from pathlib import Path
from typing import Any, Dict
from unittest import mock

import numpy as np
import onnx
import onnx.reference.ops  # once for all findings, like every import up here
from onnx import numpy_helper
from onnx.reference import ReferenceEvaluator


def is_text(string: bytes) -> bool:
    return string.decode(errors="ignore").encode() == string


def judge(model: Any, feeds: Dict[str, Any]) -> None:
    if not all(onnx.defs.has(node.op_type, node.domain) for node in model.graph.node):
        return
    containers = {name: value for name, value in feeds.items() if not isinstance(value, np.ndarray)}
    for value in list(model.graph.input):
        if value.name not in containers:
            array = feeds[value.name]
            array = array.astype(object) if array.dtype.kind == "S" else array
            model.graph.initializer.append(numpy_helper.from_array(array, value.name))
            model.graph.input.remove(value)
    if not all(is_text(string) for tensor in model.graph.initializer for string in tensor.string_data):
        print("invalid: ONNX's strings are UTF-8, and one of these is not.")
        return
    context = onnx.checker.C.CheckerContext()
    context.ir_version = model.ir_version
    context.opset_imports = {opset.domain: opset.version for opset in model.opset_import}
    try:
        for node in model.graph.node:
            onnx.checker.check_node(node, context)
        onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
        print("invalid: ONNX's checker refuses this input:", " ".join(str(error).split()))
        return
    # Shape inference lets much through, and the specification of ai.onnx.ml leaves much open.
    if any(node.domain for node in model.graph.node):
        return
    evaluator = ReferenceEvaluator(model)
    warnings.simplefilter("error", RuntimeWarning)
    evaluator.run(None, containers)
    print("valid: ONNX's checker takes this input, and onnx.reference has a result for it.")


script: Dict[str, Any] = {"print": lambda *_: None}


def session(model: bytes, *_: Any, **__: Any) -> None:
    judge(onnx.load_from_string(model), script["feeds"])
    sys.exit()


with mock.patch("onnxruntime.InferenceSession", session):
    exec(Path("call.py").read_text("utf-8"), script)
