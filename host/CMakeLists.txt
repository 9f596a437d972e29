rankle_glob(sources *.c */*.c)
add_library(rankle-host STATIC ${sources})
target_link_libraries(rankle-host PUBLIC rankle-channel rankle-json rankle-onnx rankle-probes rankle-plugin PkgConfig::GLIB)
rankle_share("${PROJECT_SOURCE_DIR}/scripts/serve_reproducers.py" share/rankle/scripts)
