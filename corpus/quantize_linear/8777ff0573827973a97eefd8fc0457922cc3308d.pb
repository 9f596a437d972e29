onnx::QuantizeLinear"
¼Ñ]"
§à*
output_dtype"
x