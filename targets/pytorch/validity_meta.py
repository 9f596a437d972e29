"""Whether PyTorch's Meta kernel, which sees only shapes and dtypes, refuses the call in call.py. That it takes a
call proves little. See triage/validity.h."""

import re
import runpy
from typing import Any

import torch

# What a Meta kernel cannot do, as against what it will not.
INABILITY = re.compile(r"meta|fake|dynamic|data-dependent|not (yet )?(implemented|supported)|INTERNAL ASSERT", re.I)


def check_with(error_type: Any, condition: Any, message: Any = None) -> None:
    if not condition:
        raise error_type(message() if callable(message) else message or "a check failed")


# PyTorch's own imports SymPy, which takes far longer than the rest.
setattr(torch, "_check_with", check_with)

# Few Meta kernels know of sparse or quantised tensors, so their refusal says nothing.
with open("call.py") as call:
    if re.search(r"torch\.(sparse_\w+_tensor|_make_per_\w+)\(", call.read()):
        raise SystemExit

meta: Any = torch.device("meta")
try:
    with meta:
        runpy.run_path("call.py", {"print": lambda *_: None})
except (RuntimeError, ValueError, IndexError) as error:
    if not isinstance(error, (NotImplementedError, RecursionError)) and not INABILITY.search(str(error)):
        print("invalid: PyTorch's Meta kernel refuses this input:", " ".join(str(error).split()))
