rankle_proto_library(rankle-tensorflow-proto tensorflow.proto)
install(TARGETS rankle-tensorflow-proto ARCHIVE DESTINATION lib)
rankle_share("${PROJECT_BINARY_DIR}/generated/tensorflow.pb-c.h" include/rankle)
