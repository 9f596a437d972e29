onnx::Round"
x