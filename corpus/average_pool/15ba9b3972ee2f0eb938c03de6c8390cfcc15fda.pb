onnx::AveragePool"@@ *
auto_pad2
SAME_LOWER*
kernel_shape"x