"""PyTorch's own kernels as a second opinion, for a process whose variables choose other ones."""

from typing import Any, List, Optional, Tuple

import numpy as np
import torch


def flattened(result: Any) -> List[Any]:
    return [item for part in result for item in flattened(part)] if isinstance(result, (tuple, list)) else [result]


def array_of(value: Any) -> Any:
    """None for what is neither a number nor a dense tensor."""
    if isinstance(value, (bool, int, float, complex)):
        return np.asarray(value)
    if not torch.is_tensor(value) or value.layout != torch.strided or value.is_quantized:
        return None
    wide = torch.complex128 if value.is_complex() else torch.float64 if value.is_floating_point() else value.dtype
    return value.detach().resolve_conj().resolve_neg().to(wide).numpy()


def answer(op: str, run: Any) -> List[Optional[Tuple[Any, Any]]]:
    return [None if array is None else (array, None) for array in map(array_of, flattened(run()["result"]))]
