onnx::MaxPool"ÿ *
auto_pad2
SAME_LOWER*
kernel_shape"x