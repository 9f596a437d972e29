
onnx::Clipx