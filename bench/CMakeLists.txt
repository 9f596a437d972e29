add_executable(rankle-measure measure.c)
target_link_libraries(rankle-measure PRIVATE rankle-cli)

add_executable(rankle-elements elements.c)
target_link_libraries(rankle-elements PRIVATE rankle-cli)

add_executable(rankle-graph-sample graph_sample.c)
target_link_libraries(rankle-graph-sample PRIVATE rankle-cli)
