"""Writes the lists of operators that only Python knows, with spaces between the names.

Usage: list_operators.py FOLDER

decomposed.txt has those that have a decomposition and write to no argument.
meta.txt has those whose Meta kernel in C++ is the one that a script gets.
"""

import os
import sys
from typing import List

import torch


def decomposed() -> List[str]:
    try:
        import torch._refs
        from torch._decomp import decomposition_table
    except ImportError:
        return []
    schemas = [function._schema for function in decomposition_table if isinstance(function, torch._ops.OpOverload)]
    return sorted(f"{schema.name}.{schema.overload_name}".rstrip(".") for schema in schemas if not schema.is_mutable)


def with_own_meta() -> List[str]:
    names = [f"{schema.name}.{schema.overload_name}".rstrip(".") for schema in torch._C._jit_get_all_schemas()]
    tables = {name: torch._C._dispatch_dump(name) for name in names if name.startswith("aten::")}
    return sorted(name for name, table in tables.items() if "\nMeta:" in table and "\nMeta (inactive)" not in table)


os.makedirs(sys.argv[1], exist_ok=True)
for list_name, names in ("decomposed.txt", decomposed()), ("meta.txt", with_own_meta()):
    with open(os.path.join(sys.argv[1], list_name), "w") as file:
        file.write(" ".join(names))
