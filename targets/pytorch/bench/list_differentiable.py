"""Prints the operators that PyTorch says are differentiable, one to a line. Run it in PyTorch's Python.

They are those with a formula in derivatives.yaml, their in-place forms, and the composite operators that PyTorch's own
tests mark with supports_autograd.
"""

import re
import sys
import unittest
from pathlib import Path
from typing import Any, Set
from unittest import mock

import torch
import torchgen


def with_formula() -> Set[str]:
    text = (Path(torchgen.__file__).parent / "packaged/autograd/derivatives.yaml").read_text()
    found = set()
    for name, body in re.findall(r"(?m)^- name: ([\w.]+)\(.*\n((?: .*\n)*)", text):
        formulas = re.findall(r"(?m)^ +(?!result|output_differentiability)\w[\w, ]*: +(.+)", body)
        if (any(not re.match("['\"]?(non_differentiable|not_implemented)", formula) for formula in formulas)
                and not re.search(r"output_differentiability: \[(False(, )?)+\]", body)):
            found.add(name)
    return found | {re.sub(r"^\w+", r"\g<0>_", name) for name in found}


def tested_with_autograd() -> Set[str]:
    # Only the base class of the tests comes from this module, which PyTorch does not install.
    sys.modules.setdefault("expecttest", mock.Mock(TestCase=unittest.TestCase))
    from torch.testing._internal.common_methods_invocations import op_db

    names = {name.replace("nn.functional.", "").replace(".", "_") for op in op_db if op.supports_autograd
             for name in (op.name, op.aten_name, *(alias.name for alias in op.aliases)) if name}
    return names | {name + "_" for name in names}


def maps_tensors(schema: Any) -> bool:
    return (not any(argument.kwarg_only and argument.alias_info for argument in schema.arguments)
            and all(any("Tensor" in str(item.type) for item in items) for items in (schema.arguments, schema.returns)))


dispatcher: Any = torch._C
formulas, tested = with_formula(), tested_with_autograd()
for op in sorted(dispatcher._dispatch_get_all_op_names()):
    name, _, overload = op.removeprefix("aten::").partition(".")
    if op.startswith("aten::") and maps_tensors(dispatcher._get_schema(f"aten::{name}", overload)) and (
            op.removeprefix("aten::") in formulas
            or name in tested and dispatcher._dispatch_has_kernel_for_dispatch_key(op, "CompositeImplicitAutograd")):
        print(op)
