"""TensorFlow's own kernels as a second opinion, for a process whose variables choose other ones."""

from typing import Any, List, Optional, Tuple
from unittest import mock

import tensorflow as tf

from kernel_faults import is_unreliable

Answer = List[Optional[Tuple[Any, Any]]]


def arguments_of(name: str, run: Any) -> Any:
    with mock.patch.object(tf, "raw_ops") as noted:
        run()
    return getattr(noted, name).call_args[1]


def answer_of(results: Any) -> Answer:
    return [(result.numpy().astype("float64") if result.dtype.is_floating else result.numpy(), None)
            for result in tf.nest.flatten(results)]


def answer(op: str, run: Any) -> Answer:
    name = op.partition("::")[2]
    arguments = arguments_of(name, run)
    return [] if is_unreliable(name, arguments) else answer_of(getattr(tf.raw_ops, name)(**arguments))
