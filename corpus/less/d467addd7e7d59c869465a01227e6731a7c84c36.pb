
onnx::Lessx