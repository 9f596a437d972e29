
onnx::Cast"*	
to"x