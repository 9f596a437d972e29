
onnx::Clip"	x