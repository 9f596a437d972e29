
onnx::Castx