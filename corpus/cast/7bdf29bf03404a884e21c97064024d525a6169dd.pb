
onnx::Cast"
ÿ *	
to"*

round_mode2upx