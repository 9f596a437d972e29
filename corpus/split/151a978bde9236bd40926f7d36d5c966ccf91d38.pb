onnx::Split"
ÿ*
num_outputs"0x