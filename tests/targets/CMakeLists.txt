rankle_bats_tests()

rankle_test(test_home_libraries.c rankle-cli)
add_dependencies(test_home_libraries rankle)
set_tests_properties(test_home_libraries PROPERTIES LABELS targets)

rankle_test(test_two_call_scripts.c rankle-cli)
add_dependencies(test_two_call_scripts rankle)
set_tests_properties(test_two_call_scripts PROPERTIES LABELS targets)

add_executable(excluded_operators excluded_operators.c)
target_link_libraries(excluded_operators PRIVATE rankle-triage rankle-conventions)
