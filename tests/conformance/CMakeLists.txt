# All that a case passes through on its way to a kernel, compiled again under the sanitizers.
set(root "${PROJECT_SOURCE_DIR}")
rankle_glob(sources "${root}/case/formats/*.c" "${root}/case/onnx/*.c" "${root}/targets/support/*.c")
get_target_property(harness rankle-harness SOURCES)
add_library(rankle-sanitized STATIC ${sources} ${harness} "${root}/case/array.c" "${root}/case/case.c"
  "${root}/case/gate.c" "${root}/case/graph.c" "${root}/case/graph_run.c" "${root}/case/parts.c"
  "${root}/case/meaning.c" "${root}/case/results.c" "${root}/case/sparse.c" "${root}/targets/kernels/plugin.c"
  checked_arena.c rig.c)
target_compile_options(rankle-sanitized PUBLIC ${RANKLE_SANITIZE} -O1)
target_link_options(rankle-sanitized PUBLIC ${RANKLE_SANITIZE_PROGRAM})
target_link_libraries(rankle-sanitized PUBLIC rankle-kernels-instrumented rankle-case-proto rankle-container-proto
  PkgConfig::JSON PkgConfig::GLIB PkgConfig::CMOCKA m)

rankle_glob(tests test_*.c)
foreach(file ${tests})
  rankle_test("${file}" rankle-sanitized)
endforeach()
