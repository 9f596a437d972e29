
onnx::Cast"€ @*	
to"*

round_mode2upx