onnx::AveragePool"ÿÿÿ *
	dilations"*
auto_pad2
SAME_UPPER*
kernel_shape"x