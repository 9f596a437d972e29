"""Writes compiled.txt, the operators that XLA compiles for the CPU.

Usage: list_compiled.py FOLDER
"""

import os
import sys
from typing import List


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


os.makedirs(sys.argv[1], exist_ok=True)
with open(os.path.join(sys.argv[1], "compiled.txt"), "w") as file:
    file.write(" ".join(compiled()))
