from typing import Any, Callable

from torch._decomp import decomposition_table
from torch.overrides import TorchFunctionMode


class Decomposed(TorchFunctionMode):
    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return decomposition_table.get(function, function)(*args, **(kwargs or {}))


def second_opinion(call: Callable[[], Any]) -> Any:
    """The same call, through the operator's decomposition in torch._decomp."""
    with Decomposed():
        return call()
