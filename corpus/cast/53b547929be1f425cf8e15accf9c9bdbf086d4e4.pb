
onnx::Cast"	þ*	
to"*

round_mode2nearestx