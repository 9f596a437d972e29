add_library(injected-triage MODULE injected.c)
target_compile_options(injected-triage PRIVATE -UNDEBUG)
target_link_libraries(injected-triage PRIVATE rankle-plugin rankle-kernels)
set_target_properties(injected-triage PROPERTIES PREFIX "" OUTPUT_NAME plugin
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/injected")

add_library(several-faults MODULE several.c)
# Optimised, the faults of one function would share an instruction.
target_compile_options(several-faults PRIVATE -UNDEBUG -O0)
target_link_libraries(several-faults PRIVATE rankle-plugin rankle-kernels)
set_target_properties(several-faults PROPERTIES PREFIX "" OUTPUT_NAME plugin
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/several")

add_executable(failing-cases failing_cases.c)
target_link_libraries(failing-cases PRIVATE rankle-cli)
rankle_bats_tests()
rankle_test(test_slow_cases.c rankle-cli)
rankle_test(test_explainer.c rankle-cli)
rankle_test(test_shrunk_kinds.c rankle-triage)
