
onnx::Tilex