
onnx::Gelu"€ÿÀ =À?*
approximate2tanhx