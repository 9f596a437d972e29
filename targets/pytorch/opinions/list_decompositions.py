"""Writes decomposed.txt, the operators that have a decomposition and write to no argument.

Usage: list_decompositions.py FOLDER
"""

import os
import sys
from typing import List


def decomposed() -> List[str]:
    try:
        import torch._refs
        from torch._decomp import decomposition_table
    except ImportError:
        return []
    schemas = [function._schema for function in decomposition_table if isinstance(function, torch._ops.OpOverload)]
    return sorted(f"{schema.name}.{schema.overload_name}".rstrip(".") for schema in schemas if not schema.is_mutable)


os.makedirs(sys.argv[1], exist_ok=True)
with open(os.path.join(sys.argv[1], "decomposed.txt"), "w") as file:
    file.write(" ".join(decomposed()))
