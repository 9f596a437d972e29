
onnx::Sign"­>x