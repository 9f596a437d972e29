onnx::MaxPool"ý*
auto_pad2NOTSET*
kernel_shape"x