# The kernels once more, sanitized and with SanitizerCoverage's counters. Injected faults reuse these objects.
set(RANKLE_INSTRUMENT ${RANKLE_SANITIZE} -O1 -fsanitize-coverage=inline-8bit-counters,pc-table CACHE INTERNAL "")
rankle_glob(sources "${PROJECT_SOURCE_DIR}/kernels/*/*.c")
add_library(rankle-kernels-instrumented STATIC ${sources})
target_compile_options(rankle-kernels-instrumented PRIVATE ${RANKLE_INSTRUMENT})
add_library(rankle-kernels-entry OBJECT plugin.c)

# A plug-in in `folder`, from the kernels and any sources that follow, which take the place of their namesakes.
function(rankle_kernels_plugin name folder)
  add_library(${name} MODULE ${ARGN} $<TARGET_OBJECTS:rankle-kernels-entry>)
  target_compile_options(${name} PRIVATE ${RANKLE_INSTRUMENT})
  target_link_libraries(${name} PRIVATE rankle-kernels-instrumented rankle-plugin rankle-kernels-instrumented)
  set_target_properties(${name} PROPERTIES PREFIX "" OUTPUT_NAME plugin LIBRARY_OUTPUT_DIRECTORY "${folder}")
endfunction()

rankle_kernels_plugin(rankle-kernels-plugin "${PROJECT_BINARY_DIR}/lib/rankle/kernels")
install(TARGETS rankle-kernels-plugin LIBRARY DESTINATION lib/rankle/kernels)

# And once more for llvm-cov. Relocation lets the counters live in the profile's file, where forked children and
# a process that ends with _exit still count.
set(profile -fprofile-instr-generate -fcoverage-mapping "SHELL:-mllvm -runtime-counter-relocation")
add_library(rankle-kernels-profiled OBJECT ${sources})
target_compile_options(rankle-kernels-profiled PRIVATE ${profile} -O1)
add_library(rankle-lines-plugin MODULE)
target_link_libraries(rankle-lines-plugin PRIVATE rankle-kernels-entry rankle-kernels-profiled rankle-plugin)
target_link_options(rankle-lines-plugin PRIVATE -fprofile-instr-generate LINKER:-Bsymbolic)
set_target_properties(rankle-lines-plugin PROPERTIES PREFIX "" OUTPUT_NAME lines
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/rankle/kernels")
install(TARGETS rankle-lines-plugin LIBRARY DESTINATION lib/rankle/kernels)
