	onnx::Mod
x