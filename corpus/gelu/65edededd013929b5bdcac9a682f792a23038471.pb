
onnx::Gelu"€ÿÀ*
approximate2tanhx