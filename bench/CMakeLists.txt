add_executable(rankle-measure measure.c)
target_link_libraries(rankle-measure PRIVATE rankle-cli)
