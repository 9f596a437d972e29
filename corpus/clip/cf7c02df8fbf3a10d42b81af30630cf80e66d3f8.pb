
onnx::Clip"	þþx