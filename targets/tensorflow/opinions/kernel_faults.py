"""The calls that the other kernels are not asked about: they are wrong there, or the documents have no answer."""

import os
from fnmatch import fnmatchcase
from typing import Any, Callable, Dict, List, Tuple

import numpy as np
import tensorflow as tf

Call = Dict[str, Any]
Row = Tuple[str, str, Callable[[Call], Any]]

IS_ONEDNN = os.environ.get("TF_ENABLE_ONEDNN_OPTS") == "1"


def fits_no_forward_call(call: Call) -> bool:
    window = {name: value for name, value in call.items() if name not in ("orig_input_shape", "grad")}
    image = tf.zeros(call["orig_input_shape"])
    if image.ndim == 4:
        return bool(tf.raw_ops.AvgPool(value=image, **window).shape != call["grad"].shape)
    return bool(tf.raw_ops.AvgPool3D(input=image, **window).shape != call["grad"].shape)


def has_empty_input(call: Call) -> bool:
    return any(0 in tensor.shape for tensor in tensors_of(call))


def tensors_of(call: Call) -> List[Any]:
    return [value for value in tf.nest.flatten(call) if tf.is_tensor(value)]


def has_nan(call: Call) -> bool:
    return any((tensor.numpy() != tensor.numpy()).any() for tensor in tensors_of(call))


def shifts_too_far(call: Call) -> bool:
    steps = call["y"].numpy()
    return bool(((steps < 0) | (steps >= 8 * steps.itemsize)).any())


def is_unsorted(call: Call) -> bool:
    rows = call["sorted_inputs"].numpy()
    return bool((rows[:, 1:] < rows[:, :-1]).any())


def is_not_all_positive(call: Call) -> bool:
    return any((tensor.numpy() <= 0).any() for tensor in tensors_of(call))


def leaves_domain_of_betainc(call: Call) -> bool:
    return is_not_all_positive(call) or bool((call["x"].numpy() > 1).any())


def overflows_integers(call: Call) -> bool:
    base, exponent = call["x"], call["y"]
    return bool(base.dtype.is_integer and (abs(base.numpy().astype(float)) ** exponent.numpy() >= base.dtype.max).any())


def leaves_integer_range(call: Call) -> bool:
    values, dtype = call["x"].numpy(), tf.as_dtype(call["DstT"])
    if not dtype.is_integer or call["x"].dtype.is_integer or call["x"].dtype.is_bool:
        return False
    reals = values.real.astype("float64")
    return bool(((reals < dtype.min) | (reals >= dtype.max)).any())


def has_reversed_limits(call: Call) -> bool:
    """Such as clip_value_min above clip_value_max, or input_min above input_max."""
    pairs = [(call[name], call.get(name.replace("min", "max"))) for name in call if "min" in name.split("_")]
    return any(most is not None and np.any(np.asarray(least) > np.asarray(most)) for least, most in pairs)


def always(_: Call) -> bool:
    return True


UNDEFINED: List[Row] = [
    ("AvgPool*Grad", "the gradient has the shape of a forward call's result", fits_no_forward_call),
    ("LeftShift RightShift", "a shift below 0, or by the width or more, is implementation-defined", shifts_too_far),
    ("Pow", "an integer power that overflows has no documented value", overflows_integers),
    ("LowerBound UpperBound", "each row must be sorted", is_unsorted),
    ("Igamma* Zeta", "the function is defined for positive arguments", is_not_all_positive),
    ("Betainc", "the function is defined for positive arguments, and x up to 1", leaves_domain_of_betainc),
    ("*", "a range does not end below its start", has_reversed_limits),
    ("Cast", "a float that the integers cannot hold has no defined value", leaves_integer_range),
]

WRONG: List[Row] = [
    ("*Conv*Backprop*", "it is not reliable for an empty input", has_empty_input),
    ("*Conv*", "oneDNN's is not reliable for an empty input", lambda call: IS_ONEDNN and has_empty_input(call)),
]

OPEN_IN_XLA: List[Row] = [
    ("*", "XLA does not promise to treat NaN as the kernels do", has_nan),
    ("*", "XLA does not promise to treat an empty input as the kernels do", has_empty_input),
    ("Stateless* *Random* Approx*", "XLA draws or approximates in its own way", always),
    ("MaxPool*Grad* LRNGrad", "one of the two trusts the forward result, and the other computes it again", always),
]


def is_listed(rows: List[Row], name: str, call: Call) -> bool:
    return any(any(fnmatchcase(name, pattern) for pattern in operators.split()) and applies(call)
               for operators, _, applies in rows)


def is_unreliable(name: str, call: Call) -> bool:
    return is_listed(UNDEFINED + WRONG, name, call)


def is_unreliable_in_xla(name: str, call: Call) -> bool:
    return is_listed(OPEN_IN_XLA + UNDEFINED, name, call)
