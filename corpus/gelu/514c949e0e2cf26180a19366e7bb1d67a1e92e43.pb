
onnx::Gelu"ZÀL@*
approximate2nonex