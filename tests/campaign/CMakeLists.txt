rankle_bats_tests()

add_library(escaping-plugin MODULE escaping_plugin.c)
target_link_libraries(escaping-plugin PRIVATE rankle-plugin)
set_target_properties(escaping-plugin PROPERTIES PREFIX "")
