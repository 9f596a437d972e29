add_library(rankle-case STATIC arena.c array.c case.c)
target_link_libraries(rankle-case PUBLIC rankle-kernels)
