rankle_share("${PROJECT_SOURCE_DIR}/corpus" share/rankle)
rankle_share("${PROJECT_SOURCE_DIR}/dictionaries" share/rankle)

# It reads the profile's counters itself, and so is linked without the runtime that would write them out.
add_executable(rankle-seeds EXCLUDE_FROM_ALL cover.c dictionary.c main.c)
target_link_libraries(rankle-seeds PRIVATE rankle-kernels-entry rankle-kernels-profiled rankle-campaign)
add_custom_target(seeds COMMAND rankle-seeds "${PROJECT_SOURCE_DIR}" VERBATIM)
