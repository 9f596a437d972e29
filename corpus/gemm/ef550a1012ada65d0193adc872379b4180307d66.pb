
onnx::Gemmx