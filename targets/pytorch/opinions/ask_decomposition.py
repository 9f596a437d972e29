"""PyTorch's decompositions as a second opinion."""

from typing import Any, Dict, List, Optional, Set, Tuple

import torch
import torch._refs  # it registers its decompositions
from torch._decomp import decomposition_table
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map

from ask_aten import array_of, flattened
from decomposition_faults import is_unreliable


class Caught(BaseException):
    """The operator and its arguments."""


class Catching(TorchFunctionMode):
    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if isinstance(function, torch._ops.OpOverload):
            raise Caught(function, args, kwargs or {})
        return function(*args, **(kwargs or {}))


class Noting(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self.names: Set[str] = set()

    def __torch_dispatch__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.names.add(name_of(function))
        if hasattr(function, "impl_aten"):  # a primitive, which is another name for some kernels
            with self:
                return function.impl_aten(*args, **(kwargs or {}))
        return function(*args, **(kwargs or {}))


def name_of(function: Any) -> str:
    return str(function._schema.name.partition("::")[2].replace("special_", ""))


def call_of(run: Any) -> Any:
    try:
        with Catching():
            run()
    except Caught as caught:
        return caught.args


def named(function: Any, args: Any, kwargs: Any) -> Dict[str, Any]:
    parameters = function._schema.arguments
    return {**{parameter.name: parameter.default_value for parameter in parameters},
            **{parameter.name: value for parameter, value in zip(parameters, args)}, **kwargs}


def widened(value: Any) -> Any:
    if not torch.is_tensor(value):
        return value
    return value.to(torch.complex128) if value.is_complex() else value.double() if value.is_floating_point() else value


def answer(op: str, run: Any) -> List[Optional[Tuple[Any, Any]]]:
    function, args, kwargs = call_of(run)
    decomposition = decomposition_table[function]
    if is_unreliable(op, named(function, args, kwargs)):
        return []
    with Noting() as used:
        given = flattened(decomposition(*args, **kwargs))
    if name_of(function) in used.names:  # it ends in the kernel that it was to check
        return []
    wide = flattened(decomposition(*tree_map(widened, args), **tree_map(widened, kwargs)))
    pairs = zip(map(array_of, given), map(array_of, wide))
    return [None if one is None or other is None else (one, other) for one, other in pairs]


with Noting():  # the first use of a mode imports much
    torch.zeros(1)
