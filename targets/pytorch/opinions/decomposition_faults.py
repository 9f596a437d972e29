"""The calls that a decomposition is not asked about: it is wrong there, or the documents have no answer."""

from fnmatch import fnmatchcase
from typing import Any, Callable, Dict, List, Tuple

import torch

Call = Dict[str, Any]
Row = Tuple[str, str, Callable[[Call], Any]]


def gives_integers(call: Call) -> bool:
    return call["dtype"] is not None and not call["dtype"].is_floating_point and not call["dtype"].is_complex


def contradicts_scales(call: Call) -> bool:
    scales = [value for name, value in call.items() if name.startswith("scales")]
    return any(scale is not None and int(extent * scale) != size for scale, extent, size
               in zip(scales, call["self"].shape[2:], call["output_size"])) if scales else False


def wraps_scalar(call: Call) -> bool:
    dtype = call["boundaries"].dtype
    return (isinstance(call["self"], int) and not dtype.is_floating_point
            and not torch.iinfo(dtype).min <= call["self"] <= torch.iinfo(dtype).max)


def rounds_limit(call: Call) -> bool:
    """A limit that becomes 1 makes an infinity, which is more than rounding."""
    dtype = call["self"].dtype
    return (call["eps"] is not None and dtype in (torch.float16, torch.bfloat16)
            and torch.tensor(1 - call["eps"], dtype=dtype).item() != 1)


UNDEFINED: List[Row] = [
    ("*loss* *cross_entropy*", "a reduction is 0, 1 or 2", lambda call: call.get("reduction", 0) not in (0, 1, 2)),
    ("binary_cross_entropy*", "the target has the input's shape",
     lambda call: call["self"].shape != call["target"].shape),
    ("multi_margin_loss", "a batch has a vector of targets",
     lambda call: call["self"].dim() > call["target"].dim() + 1),
    ("linspace logspace", "no rounding to integers is named", gives_integers),
    ("*upsample_*", "the output's size is the input's times the scale", contradicts_scales),
    ("bucketize", "the boundaries rise", lambda call: (call["boundaries"][1:] <= call["boundaries"][:-1]).any()),
    ("bucketize", "a scalar that the dtype cannot hold may wrap", wraps_scalar),
    ("*logit", "1 - eps may be rounded to half precision", rounds_limit),
    ("*logit*", "eps is not negative", lambda call: (call["eps"] or 0) < 0),
    ("mvlgamma", "it is defined above (p - 1) / 2", lambda call: (call["self"] <= (call["p"] - 1) / 2).any()),
]

WRONG: List[Row] = [
    ("multi_margin_loss multilabel_margin_loss_forward", "it gives an unbatched input a batch axis",
     lambda call: call["self"].dim() < 2 and call["reduction"] == 0),
    ("round", "it computes the power of ten as a Python integer", lambda call: abs(call.get("decimals", 0)) > 308),
]


def is_unreliable(op: str, call: Call) -> bool:
    name = op.partition("::")[2].partition(".")[0]
    return any(any(fnmatchcase(name, pattern) for pattern in operators.split()) and applies(call)
               for operators, _, applies in UNDEFINED + WRONG)
