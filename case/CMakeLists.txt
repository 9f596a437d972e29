rankle_proto_library(rankle-case-proto case.proto)
add_library(rankle-case STATIC arena.c array.c case.c gate.c graph.c graph_run.c meaning.c parts.c results.c
  sparse.c formats/wire.c)
target_link_libraries(rankle-case PUBLIC rankle-kernels rankle-case-proto)

# Harnesses for OSS-Fuzz link nothing below.
if(NOT RANKLE_HARNESSES)
  add_library(rankle-json STATIC formats/json_inputs.c formats/json_parse.c formats/json_read.c
    formats/json_values.c formats/json_write.c)
  target_link_libraries(rankle-json PUBLIC rankle-case PkgConfig::JSON)
  add_subdirectory(onnx)
endif()
