"""Writes the lists of operators that only Python knows.

Usage: list_raw_ops.py FOLDER

compiled.txt has those that XLA compiles for the CPU.
differentiable.txt has those with a registered gradient that is meant to be their derivative.
"""

import os
import re
import sys
from typing import List

# Their gradients are not meant to match finite differences.
BY_DESIGN = "|".join([
    "FakeQuant|QuantizeAndDequantize",  # it passes straight through the rounding
    "Cholesky|SelfAdjointEig",  # it holds only among Hermitian matrices
    "Eig$",  # the phase of a complex vector is arbitrary
    "SoftmaxCrossEntropyWithLogits",  # it holds only among labels that add up to 1
    "Stateless",  # it is that of the distribution, and not of the sample
    ".*(Grad|Backprop)",  # these trust their arguments, and get valid ones in second order
])


def compiled() -> List[str]:
    import tensorflow as tf
    from tensorflow.python.framework import kernels

    # XLA registers its kernels when it first compiles. A build without it raises here.
    try:
        tf.function(tf.negative, jit_compile=True, autograph=False)(tf.ones([1]))
    except tf.errors.OpError:
        return []
    return sorted({f"tf::{kernel.op}" for kernel in kernels.get_all_registered_kernels().kernel
                   if kernel.device_type == "XLA_CPU_JIT"})


def differentiable() -> List[str]:
    from tensorflow.python.framework import ops

    registry = ops._gradient_registry
    return sorted(f"tf::{name}" for name in registry.list()
                  if registry.lookup(name) and not re.match(BY_DESIGN, name))


os.makedirs(sys.argv[1], exist_ok=True)
for list_name, names in ("compiled.txt", compiled()), ("differentiable.txt", differentiable()):
    with open(os.path.join(sys.argv[1], list_name), "w") as file:
        file.write(" ".join(names))
