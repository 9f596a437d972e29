onnx::Split"
*
num_outputs"0x