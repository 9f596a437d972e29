"""Records a script's calls for scripts/record_calls.py."""

import contextlib
from types import FunctionType
from typing import Any, Dict, Iterator, List

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._mode_utils import no_dispatch
from torch.utils._python_dispatch import TorchDispatchMode

PYTHON_TYPES: Dict[str, Any] = {"int": int, "SymInt": int, "bool": int, "float": (int, float), "str": str}
ENUMERATIONS = torch.dtype, torch.layout, torch.memory_format
ALWAYS_DEFAULT = "Device", "Generator"
DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64 complex64 complex128"


def name_of(value: Any) -> str:
    return str(value).rpartition(".")[2]


def tensor(journal: Any, value: Any) -> Any:
    if value is None:
        return None
    if value.layout != torch.strided or value.is_nested or value.device.type != "cpu":
        raise journal.Unrecordable("takes a tensor that is not dense, or not on the CPU")
    if name_of(value.dtype) not in DTYPES.split():
        raise journal.Unrecordable(f"takes {name_of(value.dtype)}")
    elements = value.detach().resolve_conj().resolve_neg()
    described = journal.tensor(name_of(value.dtype), value.shape, lambda: elements.reshape(-1).tolist())
    if not value.is_contiguous():
        described["strides"] = list(value.stride())
    return described


def bind(schema: Any, args: Any, kwargs: Dict[str, Any]) -> Dict[str, Any]:
    """The arguments by name. It raises TypeError if they are not this overload's."""
    names = [argument.name for argument in schema.arguments if not argument.kwarg_only]
    given = dict(zip(names, args))
    for name, value in kwargs.items():
        given["self" if name == "input" and name not in names else name] = value
    if len(args) > len(names) or given.keys() - {argument.name for argument in schema.arguments}:
        raise TypeError
    for argument in schema.arguments:
        kind, value = str(argument.type), given.get(argument.name)
        if value is None and not argument.has_default_value() and not kind.startswith("Optional"):
            raise TypeError
        is_list = isinstance(value, (list, tuple))
        item_type = kind.replace("Optional[", "").replace("List[", "").rstrip("]")
        wanted = torch.Tensor if item_type == "Tensor" else PYTHON_TYPES.get(item_type, (int, float))
        if value is not None and is_list != ("List" in kind) and (is_list or not argument.N):
            raise TypeError
        for item in value if isinstance(value, (list, tuple)) else [value]:
            if not (item is None or isinstance(item, (wanted, ENUMERATIONS)) or item_type in ALWAYS_DEFAULT):
                raise TypeError
    return given


def describe(journal: Any, schema: Any, given: Dict[str, Any]) -> Dict[str, Any]:
    inputs: List[Any] = []
    attrs = {}
    first: Any = next((value for value in given.values() if torch.is_tensor(value)), 0)
    for argument in schema.arguments:
        kind, value = str(argument.type), given.get(argument.name)
        if "Tensor" in kind and isinstance(value, (int, float, complex)):
            scalar: Any = value
            value = torch.tensor(scalar, dtype=torch.result_type(first, scalar))
        if "Tensor" in kind:
            is_list = isinstance(value, (list, tuple))
            inputs.append([tensor(journal, item) for item in value or ()] if is_list else tensor(journal, value))
        elif argument.name in given and argument.name != "pin_memory" and not any(map(kind.count, ALWAYS_DEFAULT)):
            attrs[argument.name] = name_of(value) if isinstance(value, ENUMERATIONS) else journal.attr(value)
    return {"inputs": inputs, "attrs": attrs}


def record(journal: Any, schema: Any, given: Dict[str, Any]) -> None:
    name = schema.name + ("." + schema.overload_name if schema.overload_name else "")
    if not name.startswith(("profiler::", "prim::")):
        with no_dispatch():
            journal.call(name, lambda: describe(journal, schema, given))


def composite_schemas(function: Any) -> List[Any]:
    """Autograd takes such an operator apart before a dispatch mode sees it, and its own code may fail."""
    name = getattr(function, "__name__", "")
    if isinstance(function, torch._ops.OpOverload):
        schemas = [function._schema]
    elif isinstance(function, torch._ops.OpOverloadPacket):
        schemas = torch._C._jit_get_schemas_for_operator(function._qualified_op_name)
    else:
        schemas = [] if hasattr(function, "__code__") else torch._C._jit_get_schemas_for_operator("aten::" + name)
    found = []
    for schema in schemas:
        with contextlib.suppress(RuntimeError):
            full_name = f"{schema.name}.{schema.overload_name}".rstrip(".")
            if torch._C._dispatch_has_kernel_for_dispatch_key(full_name, "CompositeImplicitAutograd"):
                found.append(schema)
    return found


def without_overriding(function: Any) -> Any:
    """A copy of a function written in Python that goes on to its own calls, and does not hand itself to a mode."""
    checks = "has_torch_function", "has_torch_function_unary", "has_torch_function_variadic"
    scope = {**function.__globals__, **{name: lambda *arguments: False for name in checks}}
    copy = FunctionType(function.__code__, scope, function.__name__, function.__defaults__, function.__closure__)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


@contextlib.contextmanager
def recording(journal: Any) -> Iterator[None]:
    class Kernels(TorchDispatchMode):
        def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            names = [argument.name for argument in op._schema.arguments]
            record(journal, op._schema, {**dict(zip(names, args)), **(kwargs or {})})
            return op(*args, **(kwargs or {}))

    class Composites(TorchFunctionMode):
        def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            is_wrapper = isinstance(function, FunctionType) and function.__code__.co_filename.endswith("functional.py")
            if is_wrapper and set(types) <= {torch.Tensor}:
                with Composites():
                    return without_overriding(function)(*args, **(kwargs or {}))
            for schema in composite_schemas(function):
                with contextlib.suppress(TypeError):
                    record(journal, schema, bind(schema, args, kwargs or {}))
                    break
            return function(*args, **(kwargs or {}))

    with Composites(), Kernels():
        yield
