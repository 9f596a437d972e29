onnx::ReduceMean"
ÿÿÿÿx