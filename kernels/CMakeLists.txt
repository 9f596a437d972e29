rankle_glob(sources */*.c)
add_library(rankle-kernels STATIC ${sources})
target_link_libraries(rankle-kernels PUBLIC m)
install(TARGETS rankle-kernels ARCHIVE DESTINATION lib)

rankle_glob(headers include/rankle/*)
foreach(header ${headers})
  rankle_share("${header}" include/rankle)
endforeach()
