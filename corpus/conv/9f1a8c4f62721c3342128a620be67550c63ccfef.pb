
onnx::Convx