onnx::MaxPool"ýþ*
auto_pad2VALID*
kernel_shape"x