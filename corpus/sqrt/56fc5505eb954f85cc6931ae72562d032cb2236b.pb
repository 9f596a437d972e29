
onnx::Sqrt"		x