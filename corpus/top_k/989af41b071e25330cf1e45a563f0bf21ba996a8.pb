
onnx::TopK0x