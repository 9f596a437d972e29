"""Records a script's calls for scripts/record_calls.py."""

import contextlib
import sys
from typing import Any, Dict, Iterator, List

import tensorflow as tf
from tensorflow.python import pywrap_tfe
from tensorflow.python.eager import core, execute
from tensorflow.python.framework import op_def_registry


def tensor(journal: Any, value: Any) -> Any:
    dtype = value.dtype
    is_number = dtype.is_bool or dtype.is_integer or dtype.is_floating or dtype.is_complex or dtype.is_quantized
    if not (is_number or dtype == tf.string) or "float8" in dtype.name:
        raise journal.Unrecordable(f"takes a {dtype.name}")

    def read() -> List[Any]:
        data = value._numpy()
        elements = [data] if isinstance(data, bytes) else data.reshape(-1).tolist()
        return elements if is_number else [{"hex": text.hex()} for text in elements]

    return journal.tensor(dtype.name, value.shape.as_list(), read)


def attr(journal: Any, kind: str, value: Any) -> Any:
    if kind.startswith("list("):
        return [attr(journal, kind[5:-1], item) for item in value]
    if kind == "type":
        return tf.as_dtype(value).name
    if kind == "shape":
        return [-1 if size is None else size for size in tf.TensorShape(value).as_list()]
    return journal.attr(value.decode() if isinstance(value, bytes) else value)


def describe(journal: Any, definition: Any, flat: List[Any], given: Dict[str, Any]) -> Dict[str, Any]:
    inputs: List[Any] = []
    inferred = set()
    remaining = (tensor(journal, value) for value in flat)
    for argument in definition.input_arg:
        inferred |= {argument.type_attr, argument.number_attr, argument.type_list_attr}
        if argument.number_attr or argument.type_list_attr:
            count = given[argument.number_attr] if argument.number_attr else len(given[argument.type_list_attr])
            inputs.append([next(remaining) for _ in range(count)])
        else:
            inputs.append(next(remaining))
    attrs = {
        each.name: attr(journal, each.type, given[each.name])
        for each in definition.attr
        if each.name not in inferred and given.get(each.name) is not None
    }
    return {"inputs": inputs, "attrs": attrs}


@contextlib.contextmanager
def recording(journal: Any) -> Iterator[None]:
    fast_path, slow_path = pywrap_tfe.TFE_Py_FastPathExecute, execute.execute

    def refuse(*arguments: Any) -> Any:
        """An operator's generated function then takes the slow path, which has its inputs as tensors."""
        if "_execute" in sys._getframe(1).f_globals:
            raise core._FallbackException("calls are being recorded")
        return fast_path(*arguments)

    def record(op_name: bytes, num_outputs: int, inputs: Any, attrs: Any, *more: Any, **named: Any) -> Any:
        name = tf.compat.as_str(op_name)
        definition, pairs = op_def_registry.get(name), attrs or ()
        if definition:
            given = dict(zip(pairs[::2], pairs[1::2]))
            journal.call("tf::" + name, lambda: describe(journal, definition, inputs, given))
        else:
            journal.unrecorded("a compiled function")
        return slow_path(op_name, num_outputs, inputs, attrs, *more, **named)

    pywrap_tfe.TFE_Py_FastPathExecute, execute.execute = refuse, record
    tf.config.run_functions_eagerly(True)
    yield
