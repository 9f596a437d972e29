onnx::ReduceMin"		*
keepdims"*
noop_with_empty_axes"x