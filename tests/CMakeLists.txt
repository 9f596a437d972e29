pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

# A cmocka program from one file, linked with the libraries that follow.
function(rankle_test file)
  get_filename_component(name "${file}" NAME_WE)
  add_executable(${name} "${file}")
  target_link_libraries(${name} PRIVATE PkgConfig::CMOCKA ${ARGN})
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
endfunction()

# A test for each .bats file of the current folder, labelled with the folder's name.
function(rankle_bats_tests)
  get_filename_component(label "${CMAKE_CURRENT_SOURCE_DIR}" NAME)
  rankle_glob(files *.bats)
  foreach(file ${files})
    get_filename_component(name "${file}" NAME)
    add_test(NAME ${label}/${name} COMMAND bats --tap --timing --print-output-on-failure "${file}"
      WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    # The cost starts these before the short programs, so that the cores finish together.
    set_tests_properties(${label}/${name} PROPERTIES LABELS ${label} COST 10
      ENVIRONMENT "RANKLE_BUILD=${PROJECT_BINARY_DIR}" ENVIRONMENT_MODIFICATION CMOCKA_MESSAGE_OUTPUT=unset:)
  endforeach()
endfunction()

# The libraries' conventions need none of the libraries' headers.
rankle_glob(conventions ../targets/*/conventions.c)
add_library(rankle-conventions STATIC ${conventions})
target_link_libraries(rankle-conventions PUBLIC rankle-plugin)

rankle_glob(units unit/test_*.c)
foreach(file ${units})
  rankle_test("${file}" rankle-triage rankle-conventions)
endforeach()

rankle_glob(lists */CMakeLists.txt)
foreach(list ${lists})
  get_filename_component(folder "${list}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
