from typing import Any, Callable
from unittest import mock

import tensorflow as tf

RAW_OPS = tf.raw_ops


def compiled(name: str, arguments: Any) -> Any:
    """Tensors are the compiled function's parameters, so that the call is not folded into a constant."""
    data = {key: value for key, value in arguments.items() if any(map(tf.is_tensor, tf.nest.flatten(value)))}
    function = tf.function(lambda given: getattr(RAW_OPS, name)(**{**arguments, **given}), jit_compile=True,
                           autograph=False)
    return function(data)


class CompiledOps:
    def __getattr__(self, name: str) -> Any:
        return lambda **arguments: compiled(name, arguments)


def second_opinion(call: Callable[[], Any]) -> Any:
    """The same call, compiled by XLA."""
    with mock.patch.object(tf, "raw_ops", CompiledOps()):
        return call()
