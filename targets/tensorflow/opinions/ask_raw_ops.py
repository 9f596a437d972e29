"""TensorFlow's own kernels as a second opinion, for a process whose variables choose other ones."""

from typing import Any, List, Optional, Tuple
from unittest import mock

import tensorflow as tf

from kernel_faults import is_unreliable


def answer(op: str, run: Any) -> List[Optional[Tuple[Any, Any]]]:
    name = op.partition("::")[2]
    with mock.patch.object(tf, "raw_ops") as noted:
        run()
    arguments = getattr(noted, name).call_args[1]
    if is_unreliable(name, arguments):
        return []
    results = tf.nest.flatten(getattr(tf.raw_ops, name)(**arguments))
    return [(result.numpy().astype("float64") if result.dtype.is_floating else result.numpy(), None)
            for result in results]
