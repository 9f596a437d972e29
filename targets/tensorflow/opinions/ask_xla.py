"""XLA as a second opinion: it has a translation of its own for each operator."""

from typing import Any

from ask_raw_ops import Answer, answer_of, arguments_of
from compiled import compiled
from kernel_faults import is_unreliable_in_xla


def answer(op: str, run: Any) -> Answer:
    name = op.partition("::")[2]
    arguments = arguments_of(name, run)
    if is_unreliable_in_xla(name, arguments):
        return []
    # XLA leaves out special cases such as 0 / 0, so only its finite elements count.
    return [output and (output[0], output[0]) for output in answer_of(compiled(name, arguments))]
