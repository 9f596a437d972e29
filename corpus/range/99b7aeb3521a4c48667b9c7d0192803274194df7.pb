onnx::Range"
 È"
¬N"
€B*

stash_type"x