	onnx::Exp"
`Fô_x