onnx::AveragePool"
ı>ç?¿∫?\@*
auto_pad2VALID*
kernel_shape"x