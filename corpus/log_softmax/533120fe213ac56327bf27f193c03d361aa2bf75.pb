onnx::LogSoftmax"42(¿AÀIÀˆ» ÂœÁ*<ÀøÂt½q?¸<ëºêÁQ7Z>:NDÆÂ€¹*
axis"x