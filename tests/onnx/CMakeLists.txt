# The reader is compiled again here, under the sanitizers, for the sake of the mutation test.
get_target_property(reader rankle-onnx SOURCES)
rankle_test(test_onnx_reader.c rankle-case rankle-container-proto PkgConfig::GLIB)
target_sources(test_onnx_reader PRIVATE encode.c ${reader})
target_compile_options(test_onnx_reader PRIVATE ${RANKLE_SANITIZE})
target_link_options(test_onnx_reader PRIVATE ${RANKLE_SANITIZE_PROGRAM})

# It installs a real library, so tests/targets/onnxruntime.bats runs it, and CTest does not.
add_executable(test_onnxruntime_plugin test_onnxruntime_plugin.c)
target_link_libraries(test_onnxruntime_plugin PRIVATE rankle-cli PkgConfig::CMOCKA)
