if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  return()
endif()

# The subject is built as released libraries are, stripped, and in each way that lays its code out differently.
find_program(GNU_CXX g++ REQUIRED)
function(coverage_subject name compiler)
  set(library "${CMAKE_CURRENT_BINARY_DIR}/libsubject-${name}.so")
  set(sources "${CMAKE_CURRENT_SOURCE_DIR}/subject.cc" "${CMAKE_CURRENT_SOURCE_DIR}/subject.s")
  add_custom_command(OUTPUT "${library}"
    COMMAND "${compiler}" -shared -fPIC -s -Wl,-z,now ${ARGN} ${sources} -o "${library}"
    DEPENDS ${sources} VERBATIM)
  set(subjects ${subjects} "${library}" PARENT_SCOPE)
endfunction()
coverage_subject(gcc "${GNU_CXX}" -O2 -fcf-protection)
coverage_subject(gcc-no-plt "${GNU_CXX}" -O3 -fno-plt -Wl,-z,noseparate-code)
coverage_subject(gcc-plain "${GNU_CXX}" -O0)
coverage_subject(clang "${CMAKE_CXX_COMPILER}" -O2)
coverage_subject(clang-sections "${CMAKE_CXX_COMPILER}" -O2 -fbasic-block-sections=all)
coverage_subject(counters "${CMAKE_CXX_COMPILER}" -O0 -fsanitize-coverage=inline-8bit-counters,pc-table,no-prune
  -fno-sanitize-link-runtime)
add_custom_target(coverage-subjects DEPENDS ${subjects})

add_library(coverage-rig STATIC rig.c)
target_compile_definitions(coverage-rig PRIVATE "SUBJECTS=\"${CMAKE_CURRENT_BINARY_DIR}\"")
target_link_libraries(coverage-rig PUBLIC rankle-coverage PkgConfig::CMOCKA)
add_dependencies(coverage-rig coverage-subjects)

foreach(topic blocks comparisons processes counters)
  rankle_test(test_coverage_${topic}.c coverage-rig)
endforeach()
set_target_properties(test_coverage_counters PROPERTIES ENABLE_EXPORTS ON)
rankle_test(test_substitute.c rankle-search rankle-triage)
rankle_test(test_siblings.c rankle-triage rankle-search)
