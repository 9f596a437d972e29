rankle_proto_library(rankle-worker-proto worker.proto)
add_library(rankle-channel STATIC channel.c schema_message.c)
target_link_libraries(rankle-channel PUBLIC rankle-harness rankle-worker-proto)

# Debian's clang 19 names a runtime folder that it does not ship.
execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-runtime-dir OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-resource-dir OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
find_library(LIBFUZZER NAMES "clang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}" clang_rt.fuzzer_no_main
  HINTS "${runtime}" "${resources}/lib/linux" REQUIRED)

rankle_glob(sources *.c)
list(FILTER sources EXCLUDE REGEX "/(channel|afl_mutator)\\.c$")
add_library(rankle-search STATIC ../search/refusal.c ../search/siblings.c ../search/substitute.c)
target_link_libraries(rankle-search PUBLIC rankle-harness rankle-channel)
add_library(rankle-worker-objects OBJECT ${sources} ../search/features.c ../search/feedback.c
  ../search/hints.c)
target_link_libraries(rankle-worker-objects PUBLIC rankle-search rankle-channel rankle-probes rankle-coverage "${LIBFUZZER}" pthread ${CMAKE_DL_LIBS})
# The library under test calls it, and the worker itself does not.
target_link_libraries(rankle-worker-objects PUBLIC rankle-temporary)
target_link_options(rankle-worker-objects PUBLIC LINKER:--no-as-needed)

add_executable(rankle-worker)
target_link_libraries(rankle-worker PRIVATE rankle-worker-objects rankle-guard)
# With a C++ runtime of its own, it leaves the library under test free to load a newer one.
target_link_options(rankle-worker PRIVATE -static-libstdc++ -static-libgcc
  "LINKER:--export-dynamic-symbol=__sanitizer_cov_*" LINKER:--export-dynamic-symbol=__sancov_lowest_stack)

add_executable(rankle-worker-sanitized)
target_link_libraries(rankle-worker-sanitized PRIVATE rankle-worker-objects rankle-sanitizer-checker)
target_link_options(rankle-worker-sanitized PRIVATE ${RANKLE_SANITIZE_PROGRAM}
  "LINKER:--export-dynamic-symbol=__sanitizer_cov_*" LINKER:--export-dynamic-symbol=__sancov_lowest_stack)

add_library(rankle-mutator MODULE afl_mutator.c)
target_link_libraries(rankle-mutator PRIVATE rankle-harness)
# protobuf-c's archive can go into a shared object only if its symbols stay inside.
target_link_options(rankle-mutator PRIVATE LINKER:--exclude-libs,ALL)

set_target_properties(rankle-worker rankle-worker-sanitized PROPERTIES LINKER_LANGUAGE CXX INSTALL_RPATH "$ORIGIN")
set_target_properties(rankle-worker rankle-worker-sanitized rankle-mutator PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/rankle" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/rankle")
install(TARGETS rankle-worker rankle-worker-sanitized rankle-mutator DESTINATION lib/rankle)
