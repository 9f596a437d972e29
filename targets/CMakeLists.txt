rankle_glob(sources support/*.c)
add_library(rankle-plugin STATIC ${sources})
target_link_libraries(rankle-plugin PUBLIC rankle-kernels)
install(TARGETS rankle-plugin ARCHIVE DESTINATION lib)

if(RANKLE_HARNESSES)
  return()
endif()

rankle_glob(headers include/rankle/*)
foreach(header ${headers})
  rankle_share("${header}" include/rankle)
endforeach()

# An adapter is built by `rankle install`, against the library that it drives, so its folder is shipped.
rankle_glob(recipes */target.ini)
foreach(recipe ${recipes})
  get_filename_component(folder "${recipe}" DIRECTORY)
  rankle_share("${folder}" share/rankle/targets)
endforeach()

rankle_glob(lists */CMakeLists.txt)
foreach(list ${lists})
  get_filename_component(folder "${list}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
