rankle_test(test_graph_search.c rankle-cli)

# It installs a real library, so tests/targets/graph_fuzzing.bats runs it, and CTest does not.
add_executable(test_grown_graphs test_grown_graphs.c)
target_link_libraries(test_grown_graphs PRIVATE rankle-cli PkgConfig::CMOCKA)
