onnx::ReduceMax"d*
noop_with_empty_axes"x