from typing import Any, Callable
from unittest import mock

import onnx
from onnx.reference import ReferenceEvaluator


def reference_session(model: bytes, *_: Any, **__: Any) -> Any:
    return ReferenceEvaluator(onnx.load_from_string(model))


def second_opinion(call: Callable[[], Any]) -> Any:
    """The same model, run by the ONNX project's reference implementation."""
    with mock.patch("onnxruntime.InferenceSession", reference_session):
        return call()
