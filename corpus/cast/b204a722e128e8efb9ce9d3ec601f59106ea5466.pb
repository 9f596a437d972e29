
onnx::Castx