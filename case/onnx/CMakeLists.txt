find_file(ONNX_PROTO onnx/onnx.proto REQUIRED)
rankle_proto_library(rankle-onnx-proto "${ONNX_PROTO}")

# ONNX Runtime's adapter is built at `rankle install` time, on the same generated code.
install(TARGETS rankle-onnx-proto ARCHIVE DESTINATION lib)
rankle_share("${PROJECT_BINARY_DIR}/generated/onnx.pb-c.h" include/rankle)

rankle_glob(sources *.c)
add_library(rankle-onnx STATIC ${sources})
target_link_libraries(rankle-onnx PUBLIC rankle-case rankle-onnx-proto)
