"""Records a script's models and their inputs for scripts/record_calls.py. It needs no package onnx."""

import contextlib
import os
import shutil
from pathlib import Path
from typing import Any, Dict, Iterator

import numpy as np
import onnxruntime as ort

# By ONNX's numbers.
DTYPES = "- float32 uint8 int8 uint16 int16 int32 int64 - bool float16 float64 uint32 uint64".split()
MOST_RUNS = 64


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number >> 7)


def tensor_proto(name: str, array: Any) -> bytes:
    """The fields dims, data_type, name and raw_data."""
    head = b"".join(b"\x08" + varint(size) for size in array.shape) + b"\x10" + varint(DTYPES.index(array.dtype.name))
    head += b"\x42" + varint(len(name.encode())) + name.encode()
    return head + b"\x4a" + varint(array.nbytes) + array.tobytes()


def record_model(journal: Any, model: Any, folders: Dict[bytes, Path]) -> Path:
    content = model if isinstance(model, bytes) else Path(model).read_bytes()
    if content in folders and folders[content].is_dir():
        return folders[content]
    folder = folders[content] = journal.next_path()
    folder.mkdir()
    (folder / "model.onnx").write_bytes(content)
    # A model has the names of its external data in it.
    for other in [] if isinstance(model, bytes) else Path(model).resolve().parent.iterdir():
        name = os.fsencode(other.name)
        if other.name != "model.onnx" and b"location\x12" + varint(len(name)) + name in content and other.is_file():
            shutil.copyfile(other, folder / other.name)
    return folder


def record_run(journal: Any, folder: Path, feeds: Dict[str, Any]) -> None:
    arrays = {name: value.numpy() if isinstance(value, ort.OrtValue) else value for name, value in feeds.items()}
    if not all(isinstance(array, np.ndarray) and array.dtype.name in DTYPES for array in arrays.values()):
        journal.unrecorded("a run with an input that is no array of numbers")
        return
    protos = [tensor_proto(name, array) for name, array in arrays.items()]
    if not protos or not folder.is_dir() or not journal.is_new(bytes(folder) + b"".join(protos)):
        return
    count = len(list(folder.glob("test_data_set_*")))
    if count > MOST_RUNS:
        journal.unrecorded(f"the runs of a model after the first {MOST_RUNS}, but for the last")
    data = folder / f"test_data_set_{min(count, MOST_RUNS)}"
    shutil.rmtree(data, ignore_errors=True)
    data.mkdir()
    for index, proto in enumerate(protos):
        (data / f"input_{index}.pb").write_bytes(proto)


@contextlib.contextmanager
def recording(journal: Any) -> Iterator[None]:
    session = ort.InferenceSession
    create = session.__init__
    folders: Dict[bytes, Path] = {}

    def recorded_creation(self: Any, path_or_bytes: Any, *arguments: Any, **named: Any) -> None:
        with contextlib.suppress(OSError, TypeError):  # the library says what is wrong
            self.recorded_in = record_model(journal, path_or_bytes, folders)
        create(self, path_or_bytes, *arguments, **named)

    def recorded(run: Any) -> Any:
        def recorded_run(self: Any, output_names: Any, *arguments: Any, **named: Any) -> Any:
            feeds = arguments[0] if arguments else named.get("input_feed", named.get("input_dict_ort_values"))
            if hasattr(self, "recorded_in") and isinstance(feeds, dict):
                record_run(journal, self.recorded_in, feeds)
            return run(self, output_names, *arguments, **named)

        return recorded_run

    def unrecorded_run(self: Any, *arguments: Any, run: Any = session.run_with_iobinding, **named: Any) -> Any:
        journal.unrecorded("the inputs of a run with an IOBinding")
        return run(self, *arguments, **named)

    session.__init__, session.run_with_iobinding = recorded_creation, unrecorded_run
    session.run, session.run_with_ort_values = recorded(session.run), recorded(session.run_with_ort_values)
    yield
