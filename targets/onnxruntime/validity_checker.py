"""Whether ONNX's checker and shape inference take the call in call.py. See triage/validity.h."""

import runpy
import sys
import warnings
from typing import Any, Dict
from unittest import mock

import onnx
import onnx.reference.ops  # once for all findings, like every import up here
from onnx import numpy_helper
from onnx.reference import ReferenceEvaluator


def judge(model: Any, feeds: Dict[str, Any]) -> None:
    if not all(onnx.defs.has(node.op_type, node.domain) for node in model.graph.node):
        return
    fed = [numpy_helper.from_array(array, name) for name, array in feeds.items()]
    model.graph.initializer.extend(fed)
    del model.graph.input[:]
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
    evaluator.run(None, {})
    print("valid: ONNX's checker takes this input, and onnx.reference has a result for it.")


def session(model: bytes, *_: Any, **__: Any) -> Any:
    def run(_: Any, feeds: Dict[str, Any]) -> None:
        judge(onnx.load_from_string(model), feeds)
        sys.exit()

    return mock.Mock(run=run)


with mock.patch("onnxruntime.InferenceSession", session):
    runpy.run_path("call.py", {"print": lambda *_: None})
