rankle_glob(sources *.c coverage/*.c intake/*.c models/*.c)
add_library(rankle-campaign STATIC ${sources})
target_link_libraries(rankle-campaign PUBLIC rankle-triage)
add_subdirectory(seeds)
