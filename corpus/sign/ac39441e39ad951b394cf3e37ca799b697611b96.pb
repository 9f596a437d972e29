
onnx::Sign	"þx