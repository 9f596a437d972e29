onnx::MaxPool" *
auto_pad2
SAME_UPPER*
kernel_shape"x