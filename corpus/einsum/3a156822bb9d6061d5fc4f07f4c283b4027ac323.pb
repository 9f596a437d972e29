onnx::Einsum"
Ô*
equation2,ilx