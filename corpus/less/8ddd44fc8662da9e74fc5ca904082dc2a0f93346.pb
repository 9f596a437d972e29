
onnx::Less	x