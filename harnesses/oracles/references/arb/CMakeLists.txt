# Arb is a library of its own beside FLINT 2, and a part of FLINT 3.
find_library(FLINT flint REQUIRED)
find_library(ARB NAMES flint-arb arb flint REQUIRED)
rankle_glob(sources *.c)
add_library(rankle-functions MODULE ${sources})
target_link_libraries(rankle-functions PRIVATE "${ARB}" "${FLINT}" m)
set_target_properties(rankle-functions PROPERTIES C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/rankle")
add_dependencies(rankle-worker rankle-functions)
add_dependencies(rankle-worker-sanitized rankle-functions)
install(TARGETS rankle-functions DESTINATION lib/rankle)
