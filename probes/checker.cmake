# The two memory checkers, and the probes that work with either. None of it is instrumented.
set(both_checkers budget.c report.c)

rankle_glob(guard_sources guard/*.c)
add_library(rankle-guard SHARED ${guard_sources} ${both_checkers})
set_target_properties(rankle-guard PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/rankle"
  LINK_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/guard/exports.map")
# Other models of thread-local storage call malloc.
target_compile_options(rankle-guard PRIVATE -ftls-model=initial-exec -fno-builtin-malloc -fno-builtin-calloc)
# With an unwinder of its own, it leaves the library under test free to load a newer libgcc.
target_link_options(rankle-guard PRIVATE -static-libgcc LINKER:-z,now LINKER:-Bsymbolic-functions
  "LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/guard/exports.map")
install(TARGETS rankle-guard LIBRARY DESTINATION lib/rankle)

add_library(rankle-sanitizer-checker STATIC sanitizer.c ${both_checkers})

pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET libseccomp)
add_library(rankle-probes STATIC sandbox.c watchdog.c)
target_link_libraries(rankle-probes PUBLIC rankle-kernels PkgConfig::SECCOMP)

add_library(rankle-temporary SHARED temporary.c)
set_target_properties(rankle-temporary PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/rankle")
install(TARGETS rankle-temporary LIBRARY DESTINATION lib/rankle)
