"""onnx.reference as a second opinion. It checks nothing, so it is asked only about calls that ONNX's checker takes."""

import sys
from typing import Any, Dict, List, Optional, Tuple
from unittest import mock

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from reference_faults import Call, is_unreliable

Arrays = Dict[str, Any]

# The plug-in's script only has to hand over its model and inputs.
runtime = sys.modules["onnxruntime"] = mock.Mock()
session = runtime.InferenceSession.return_value
session.run.return_value = [None]
session.run_with_ort_values.return_value = []
ReferenceEvaluator(helper.make_node("Abs", ["x"], ["y"]))  # imports every operator


def model_of(run: Any) -> Tuple[Any, Arrays]:
    """The model, with no initializers, and all of its inputs."""
    runtime.reset_mock()
    model = run()["model"]
    inputs = dict(session.run.call_args[0][1]) if session.run.called else {}
    inputs.update((tensor.name, numpy_helper.to_array(tensor)) for tensor in model.graph.initializer)
    del model.graph.initializer[:]
    return model, inputs


def inferred_shapes(model: Any, inputs: Arrays) -> List[Optional[List[Optional[int]]]]:
    """Raises an error for a call that breaks its schema."""
    known = onnx.ModelProto()
    known.CopyFrom(model)
    del known.graph.input[:]
    known.graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in inputs.items())
    graph = onnx.shape_inference.infer_shapes(known, check_type=True, strict_mode=True).graph
    types = [output.type.tensor_type for output in graph.output]
    return [[dim.dim_value if dim.HasField("dim_value") else None for dim in tensor.shape.dim]
            if tensor.HasField("shape") else None for tensor in types]


def fits(array: Any, shape: Optional[List[Optional[int]]]) -> bool:
    return shape is None or (len(shape) == array.ndim and all(a in (None, b) for a, b in zip(shape, array.shape)))


def evaluate(model: Any, inputs: Arrays) -> List[Any]:
    return list(ReferenceEvaluator(model).run(None, {name: array.copy() for name, array in inputs.items()}))


def evaluate_widely(model: Any, inputs: Arrays, given: List[Any]) -> List[Any]:
    widened = {name: array.astype("float64") if array.dtype.kind == "f" else array for name, array in inputs.items()}
    try:
        return evaluate(model, widened)
    except Exception:
        # A function body may have float32 constants. Only in half precision is its own rounding out of bounds.
        if any(array.dtype == "float16" for array in inputs.values()):
            raise
        return given


def answer(op: str, run: Any) -> List[Optional[Tuple[Any, Any]]]:
    model, inputs = model_of(run)
    # OrtValues pass dtypes that NumPy lacks, in which it neither sums nor rounds as the specification says.
    if not session.run.called or is_unreliable(Call(model, inputs)):
        return []
    shapes = inferred_shapes(model, inputs)
    given = evaluate(model, inputs)
    return [(np.asarray(one), np.asarray(wide)) if isinstance(one, (np.ndarray, np.generic)) and fits(one, shape)
            else None for one, wide, shape in zip(given, evaluate_widely(model, inputs, given), shapes)]
