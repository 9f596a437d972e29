"""Writes the operator schemas of the installed ONNX Runtime, which its C API does not list.

Usage: python export_schemas.py FOLDER

schemas.c reads the result, FOLDER/schemas.tsv. It has a record on each line, with tabs
between the fields. The records after an `op` belong to it. A set of dtypes is a mask of ONNX's numbers.

    op       NAME OPSET FLAGS LEAST_OUTPUTS MOST_OUTPUTS LEFT_OUT
    input    NAME FLAGS DTYPES TYPE_GROUP MINIMUM HOLDER...
    output   NAME FLAGS DTYPES TYPE_GROUP MINIMUM HOLDER...
    attr     NAME FLAGS TYPE DTYPES CHOICE...
    default  VALUE...

A port that takes containers lists them as its holders, with `dense` if it takes tensors too. python.c reads the
files FOLDER/lacks-*, which say what a reproducer cannot do in this installation.
"""

import re
import struct
import sys
from collections import defaultdict
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Any, Callable, Dict, Iterable, Iterator, List, Set, Tuple

import onnxruntime  # type: ignore
from onnxruntime.capi import onnxruntime_pybind11_state as runtime  # type: ignore

Schema = Any
Record = Tuple[object, ...]

DIALECTS = {"": "onnx", "ai.onnx.ml": "ai.onnx.ml", "com.microsoft": "com.microsoft"}
# In the order of ONNX's numbers. No reproducer can feed complex numbers.
DTYPE_NAMES = """- float uint8 int8 uint16 int16 int32 int64 string bool float16 double uint32 uint64 - - bfloat16
    float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz uint4 int4""".split()
DTYPES = {f"tensor({name})": 1 << number for number, name in enumerate(DTYPE_NAMES) if name != "-"}
FLOAT16, FLOAT32, BFLOAT16 = DTYPES["tensor(float16)"], DTYPES["tensor(float)"], DTYPES["tensor(bfloat16)"]
NUMPY_NUMBERS = sum(bit for name, bit in DTYPES.items() if bit < BFLOAT16 and name != "tensor(string)")
HOLDERS = {"": "dense", "seq(": "sequence", "optional(": "optional", "optional(seq(": "optional_sequence"}
ATTR_TYPES = {"INT": "int", "FLOAT": "float", "STRING": "string", "TENSOR": "tensor"}
RESULT_DTYPE_ATTRS = {"to", "dtype", "output_dtype", "output_datatype"}
PRECISION_ATTRS = {"stash_type", "precision", "softmax_precision"}
MOST_VARIADIC_OUTPUTS = 8

# Values that the attribute's own documentation leaves out, for some operators or for all.
USUAL_CHOICES = {
    "activation": "Relu Tanh Sigmoid LeakyRelu HardSigmoid Clip",
    "activations": "Tanh Sigmoid Relu Affine LeakyRelu ThresholdedRelu ScaledTanh HardSigmoid Elu Softsign "
    "Softplus",
    "auto_pad": "NOTSET SAME_UPPER SAME_LOWER VALID",
    "equation": "ij->ji ii->i ij-> i,i i,j->ij ij,jk->ik bij,bjk->bik ...ii->...i ...ij,...jk ij,jk,kl->il",
    "locale": "C C.UTF-8 en_US.UTF-8",
    **dict.fromkeys(["pattern", "separators", "tokenexp"], r"a , . \s+ [a-z]+ .* (a|b)+ \d* ^a b$ \C \pL"),
    **dict.fromkeys(["delimiter", "stopwords", "pad_value"], "a b ab A , 1"),
}


def has_ml_dtypes() -> bool:
    """Whether the package onnx holds the dtypes that NumPy lacks in arrays of the package ml_dtypes."""
    if not find_spec("onnx"):
        return False
    from onnx import TensorProto, helper  # type: ignore

    names = "BFLOAT16", "FLOAT8E5M2", "INT4"
    return all(hasattr(TensorProto, name) for name in names) and all(
        helper.tensor_dtype_to_np_dtype(getattr(TensorProto, name)).type.__module__ == "ml_dtypes" for name in names
    )


def feeds_optional_sequences() -> bool:
    if not find_spec("onnx"):
        return False
    from onnx import TensorProto, helper

    tensor = helper.make_tensor_type_proto(TensorProto.FLOAT, None)
    x = helper.make_value_info("x", helper.make_optional_type_proto(helper.make_sequence_type_proto(tensor)))
    node = helper.make_node("OptionalHasElement", ["x"], ["y"])
    graph = helper.make_graph([node], "probe", [x], [helper.make_empty_tensor_value_info("y")])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 15)], ir_version=8)
    try:
        onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"]).run(None, {"x": []})
    except Exception:
        return False
    return True


ABILITIES = {
    "onnx": bool(find_spec("onnx")),
    "ml-dtypes": has_ml_dtypes(),
    "typed-feeds": has_ml_dtypes() and hasattr(onnxruntime.OrtValue, "ortvalue_from_numpy_with_onnx_type"),
    "optional-sequences": feeds_optional_sequences(),
}


def named(pattern: str) -> Callable[[Schema], bool]:
    return lambda schema: bool(re.fullmatch(pattern, schema.name))


def needs_attr(kind: str) -> Callable[[Schema], bool]:
    return lambda schema: any(attr.required and attr.type.name == kind for attr in schema.attributes.values())


def needs_input(prefix: str) -> Callable[[Schema], bool]:
    return lambda schema: any(
        port.option.name != "Optional"
        and not usable(port.types, "input")
        and any(name.startswith(prefix) for name in port.types)
        for port in schema.inputs
    )


LEFT_OUT: List[Tuple[str, Callable[[Schema], bool]]] = [
    ("takes a path", named("EPContext|Snpe")),
    ("talks to other processes", named("All(Gather|Reduce|ToAll)|Distributed.*|Nccl.*|Sharded.*|Send|Recv")),
    ("takes a subgraph", needs_attr("GRAPH")),
    ("takes a map", needs_input("map")),
    ("takes a sparse tensor", needs_input("sparse_tensor")),
    ("takes a dtype that NumPy lacks", needs_input("")),
    ("has no CPU kernel", lambda schema: not may_run(schema)),
]
is_random = named("Random.*|Bernoulli|Multinomial|.*Dropout")

# Listing kernels starts every provider, and one for a GPU may crash where there is none.
LISTS_KERNELS = set(runtime.get_available_providers()) <= {"CPUExecutionProvider", "AzureExecutionProvider"}
OLDEST_OPSET = 7  # of those that the library promises to run
KERNELS: Dict[Tuple[str, str], List[Any]] = defaultdict(list)


def split(name: str) -> Tuple[str, int]:
    """The holder and the dtype of a type such as "seq(tensor(float))". Either is empty where Rankle has none."""
    outer, found, rest = name.partition("tensor(")
    return HOLDERS.get(outer, ""), DTYPES.get(found + rest.rstrip(")") + ")", 0)


def is_usable(name: str, kind: str) -> bool:
    holder, dtype = split(name)
    if holder != "dense":
        return bool(holder and dtype & NUMPY_NUMBERS) and (
            holder != "optional_sequence" or ABILITIES["optional-sequences"]
        )
    return bool(dtype) and (dtype < BFLOAT16 or ABILITIES["typed-feeds" if kind == "input" else "ml-dtypes"])


def usable(types: Iterable[str], kind: str) -> Set[str]:
    return {name for name in types if is_usable(name, kind)}


def mask(types: Iterable[str]) -> int:
    return sum({split(name)[1] for name in types})


def kernels_of(schema: Schema) -> List[Any]:
    """A kernel with an open range serves only the version that it starts at."""
    return [
        kernel
        for kernel in KERNELS[schema.domain, schema.name]
        for first, last in [kernel.version_range]
        if first == schema.since_version or first < schema.since_version <= last < 2**31 - 1
    ]


def runs_without_kernel(schema: Schema) -> bool:
    """Functions are expanded while a model loads, and a Constant becomes an initializer."""
    if not find_spec("onnx"):  # which alone knows the functions; it is a package of its own
        return schema.domain == "" and schema.since_version > 1 and not KERNELS[schema.domain, schema.name]
    import onnx

    try:
        standard = onnx.defs.get_schema(schema.name, schema.since_version, schema.domain)
    except onnx.defs.SchemaError:
        return False
    return bool(standard.has_function or standard.has_context_dependent_function or schema.name == "Constant")


def may_run(schema: Schema) -> bool:
    return not LISTS_KERNELS or bool(kernels_of(schema)) or runs_without_kernel(schema)


def types_of(schema: Schema, kind: str, port: Any) -> Set[str]:
    allowed = usable(port.types, kind)
    taken: Set[str] = set()
    for kernel in kernels_of(schema):
        constraints = kernel.type_constraints
        taken.update(constraints.get(port.typeStr) or constraints.get(port.name) or port.types)
    if "tensor(float)" in taken:
        taken.add("tensor(float16)")  # the session puts casts around a float32 kernel
    return allowed & taken or allowed


def port_records(schema: Schema, kind: str, ports: List[Any], least: int) -> Iterator[Record]:
    groups = [constraint.type_param_str for constraint in schema.type_constraints]
    for index, port in enumerate(ports):
        variadic = port.option.name == "Variadic"
        flags = "variadic" if variadic else "optional" if port.option.name == "Optional" else ""
        types = types_of(schema, kind, port)
        holders = sorted({split(name)[0] for name in types})
        # A sequence has a constraint of its own, but holds the operator's T.
        constraint = "T" if holders == ["sequence"] and "T" in groups else port.typeStr
        grouped = constraint in groups and (port.isHomogeneous or not variadic)
        group = groups.index(constraint) + 1 if grouped else 0
        minimum = max(least - index, 0) if variadic else 0
        yield (kind, port.name, flags, mask(types), group, minimum, *(holders if holders != ["dense"] else []))


def read_varint(stream: BytesIO) -> int:
    byte = stream.read(1)[0]
    return byte if byte < 128 else byte - 128 + (read_varint(stream) << 7)


def default_of(attr: Any) -> List[Any]:
    """The numbers or strings of an AttributeProto, read without the package onnx."""
    items: List[Any] = []
    stream = BytesIO(attr._default_value)
    while stream.tell() < len(attr._default_value):
        field, form = divmod(read_varint(stream), 8)
        data = stream.read(4) if form == 5 else stream.read(read_varint(stream)) if form == 2 else b""
        number = read_varint(stream) if form == 0 else 0
        if field in (2, 7):
            items += struct.unpack("<f", data)
        elif field in (3, 8):
            items.append(number - (number >> 63 << 64))
        elif field in (4, 9):
            items.append(data.decode())
    return items


def choices_of(schema: Schema, attr: Any) -> List[str]:
    """The default, and the words that the documentation quotes or lists."""
    if attr.name in USUAL_CHOICES:
        return USUAL_CHOICES[attr.name].split()
    text = attr.description
    words = default_of(attr) + re.findall(r"""["'](\w+)[,.]?["']""", text)
    words += re.findall(r"\b([A-Z]{3,})(?: \(default\))? for\b", text)
    plain = re.sub(r"\s*\([^)]*\)|[`'\"]", "", text)
    for listing in re.findall(r"(?:modes[\w ]*:|apply:|one of|Choose from) ([^.]*)", plain):
        words += re.findall(r"(?:^|, (?:and |or )?| and | or )(\w+)(?=$|,| and | or | - )", listing)
    words += re.findall(r"`(\w+)`:", text)
    others = set(schema.attributes) | {port.name for port in schema.inputs}
    return [word for word in dict.fromkeys(words) if word and word not in others]


def attr_records(schema: Schema, attr: Any) -> Iterator[Record]:
    is_list = attr.type.name.endswith("S")
    kind = ATTR_TYPES.get(attr.type.name[:-1] if is_list else attr.type.name)
    if not kind or (kind == "tensor" and is_list):
        return
    dtypes = NUMPY_NUMBERS | BFLOAT16 * ABILITIES["ml-dtypes"] if kind == "tensor" else 0
    if kind == "int" and attr.name in RESULT_DTYPE_ATTRS:
        kind, dtypes = "dtype", mask(types_of(schema, "output", schema.outputs[0]))
    elif kind == "int" and attr.name in PRECISION_ATTRS:
        kind, dtypes = "dtype", FLOAT16 | FLOAT32 | DTYPES["tensor(double)"]
    flags = ("" if attr.required else "optional ") + ("list" if is_list else "")
    yield ("attr", attr.name, flags, kind, dtypes, *(choices_of(schema, attr) if kind == "string" else []))
    if default_of(attr):
        yield ("default", *default_of(attr))


def reason_to_leave_out(schema: Schema) -> str:
    return next((reason for reason, applies in LEFT_OUT if applies(schema)), "")


def favours_other_kinds(schema: Schema) -> bool:
    """Strings, codes and containers are a small part of the work of an operator that moves data of any dtype."""
    return named("Cast.*|Optional.*")(schema) or any(
        dtypes & ~(NUMPY_NUMBERS | BFLOAT16) and bin(dtypes & NUMPY_NUMBERS).count("1") <= 6
        for dtypes in (mask(types_of(schema, "input", port)) for port in schema.inputs)
    )


def schema_records(schema: Schema) -> Iterator[Record]:
    reason = reason_to_leave_out(schema)
    least = max(schema.min_output, 1)
    most = max(least, min(schema.max_output, max(len(schema.outputs), MOST_VARIADIC_OUTPUTS)))
    name = f"{DIALECTS[schema.domain]}::{schema.name}"
    flags = ("random " if is_random(schema) else "") + ("favours" if favours_other_kinds(schema) else "")
    yield "op", name, schema.since_version, flags, least, most, reason
    if reason:
        return
    yield from port_records(schema, "input", schema.inputs, schema.min_input)
    yield from port_records(schema, "output", schema.outputs, schema.min_output)
    for _, attr in sorted(schema.attributes.items()):
        yield from attr_records(schema, attr)


def listed_schemas() -> Iterator[Schema]:
    """The versions of each operator that can run. One that never can is listed once, for its reason."""
    versions = defaultdict(list)
    for schema in sorted(runtime.get_all_operator_schema(), key=lambda schema: schema.since_version):
        if schema.domain in DIALECTS and not schema.deprecated:
            versions[DIALECTS[schema.domain] + "::" + schema.name].append(schema)
    for _, schemas in sorted(versions.items()):
        if not LISTS_KERNELS and not schemas[0].domain:
            del schemas[: max(sum(schema.since_version <= OLDEST_OPSET for schema in schemas) - 1, 0)]
        yield from [schema for schema in schemas if not reason_to_leave_out(schema)] or schemas[-1:]


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(f"usage: {sys.argv[0]} FOLDER")
    for kernel in runtime.get_all_opkernel_def() if LISTS_KERNELS else []:
        if kernel.provider == "CPUExecutionProvider":
            KERNELS[kernel.domain, kernel.op_name].append(kernel)
    records = [record for schema in listed_schemas() for record in schema_records(schema)]
    lines = ["\t".join(map(str, record)) + "\n" for record in records]
    Path(sys.argv[1], "schemas.tsv").write_text("".join(lines))
    for name, is_there in ABILITIES.items():
        if not is_there:
            Path(sys.argv[1], f"lacks-{name}").touch()


if __name__ == "__main__":
    main()
