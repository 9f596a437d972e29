"""TensorFlow's registered gradients. The script that it runs takes the derivative."""

import re
from typing import Any, Union

import tensorflow as tf

from ask_raw_ops import Answer, answer_of

# There is no gradient, or an operator that it calls has no kernel for the dtype.
ABSENT = (LookupError, NotImplementedError, tf.errors.NotFoundError, tf.errors.UnimplementedError,
          tf.errors.ResourceExhaustedError, MemoryError)
WORDS_OF_ABSENCE = re.compile("list of allowed values|[Gg]radient (not )?defined|We only handle")
# Forward mode traces a graph, whose shape functions refuse calls that the kernels let pass.
WORDS_OF_SHAPE_FUNCTIONS = "for '{{node "


def is_degenerate(op: str, results: Any) -> bool:
    """A factorisation has no gradient without full rank, and the phase of a complex singular vector is arbitrary."""
    return op in ("tf::Qr", "tf::Svd") and any(
        not (abs(result.numpy()) < 1e6).all() or op == "tf::Svd" and result.dtype.is_complex
        for result in results if result is not None)


def answer(op: str, run: Any) -> Union[Answer, str]:
    try:
        results = run()["result"]
    except IndexError as error:
        return str(error)
    except ABSENT:
        return []
    except (tf.errors.OpError, ArithmeticError, TypeError, ValueError) as error:
        text = str(error).strip()
        # From a traced function, the error itself is the last line.
        line = text.splitlines()[-1 if text.startswith("in user code") else 0] if text else ""
        if WORDS_OF_ABSENCE.search(text) or WORDS_OF_SHAPE_FUNCTIONS in text:
            return []
        return re.sub(r"^\s*(\{\{.*?\}\} *)*", "", line)
    if is_degenerate(op, results):
        return []
    return [None if result is None else answer_of(result)[0] for result in results]
