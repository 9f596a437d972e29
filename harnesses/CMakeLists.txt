rankle_glob(operators ops/*.c)
set(rows "")
foreach(file ${operators})
  get_filename_component(name "${file}" NAME_WE)
  string(APPEND rows "RK_OPERATOR(${name})\n")
endforeach()
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/operators.def" CONTENT "${rows}")

rankle_glob(sources *.c families/*.c generate/*.c mutate/*.c oracles/*.c oracles/comparison/*.c oracles/references/*.c
  search/pool.c search/transplant.c)
add_library(rankle-harness STATIC ${sources} ${operators})
target_link_libraries(rankle-harness PUBLIC rankle-case rankle-plugin)

add_subdirectory(standalone)
if(NOT RANKLE_HARNESSES)
  add_subdirectory(engines)
  rankle_glob(worker_references oracles/references/worker/*.c)
  target_sources(rankle-worker-objects PRIVATE ${worker_references})
endif()
