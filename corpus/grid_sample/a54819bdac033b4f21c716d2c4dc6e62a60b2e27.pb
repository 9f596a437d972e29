onnx::GridSample"€¿€@€?"À¿Ğ¿Ğ¿? @Ğ¿°?Ğ¿*
mode2linear*
padding_mode2borderx