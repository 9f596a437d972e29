onnx::Round"
RQRQx