find_file(ONNX_PROTO onnx/onnx.proto REQUIRED)
rankle_proto_library(rankle-onnx-proto "${ONNX_PROTO}" rankle-kernels)
target_sources(rankle-onnx-proto PRIVATE onnx_protos.c)

# ONNX Runtime's adapter is built at `rankle install` time, on the same code.
install(TARGETS rankle-onnx-proto ARCHIVE DESTINATION lib)
rankle_share("${PROJECT_BINARY_DIR}/generated/onnx.pb-c.h" include/rankle)
rankle_share(onnx_protos.h include/rankle)

rankle_proto_library(rankle-container-proto container.proto rankle-onnx-proto)

rankle_glob(sources *.c)
list(FILTER sources EXCLUDE REGEX "/onnx_protos\\.c$")
add_library(rankle-onnx STATIC ${sources})
target_link_libraries(rankle-onnx PUBLIC rankle-case rankle-container-proto)
