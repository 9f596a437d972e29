rankle_bats_tests()
rankle_test(test_schedule.c rankle-cli)

add_library(escaping-plugin MODULE escaping_plugin.c)
target_link_libraries(escaping-plugin PRIVATE rankle-plugin)
set_target_properties(escaping-plugin PROPERTIES PREFIX "")

# sandbox.bats builds this plug-in against the Rankle that it tests. Here it is only compiled, for the linter.
add_library(needy-plugin OBJECT needy_plugin.c)
target_compile_options(needy-plugin PRIVATE -fopenmp)
