# One program of injected faults, linked with each checker.
add_executable(faults-guard faults.c)
target_link_libraries(faults-guard PRIVATE rankle-guard rankle-probes)
add_executable(faults-sanitizer faults.c)
target_compile_options(faults-sanitizer PRIVATE ${RANKLE_SANITIZE})
target_link_options(faults-sanitizer PRIVATE ${RANKLE_SANITIZE_PROGRAM})
target_link_libraries(faults-sanitizer PRIVATE rankle-sanitizer-checker rankle-probes)
add_executable(unchecked unchecked.c)

rankle_test(test_faults.c rankle-triage)
add_dependencies(test_faults faults-guard faults-sanitizer unchecked)
target_compile_definitions(test_faults PRIVATE
  GUARDED="$<TARGET_FILE:faults-guard>" SANITIZED="$<TARGET_FILE:faults-sanitizer>"
  UNCHECKED="$<TARGET_FILE:unchecked>" GUARD_LIBRARY="$<TARGET_FILE:rankle-guard>")

rankle_test(test_guard.c rankle-guard)
target_compile_options(test_guard PRIVATE -fno-builtin)
rankle_test(test_sandbox.c rankle-probes PkgConfig::GLIB)

rankle_bats_tests()
