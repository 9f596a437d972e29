
onnx::Clip"	þx