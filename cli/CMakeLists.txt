rankle_glob(sources *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(rankle-cli STATIC ${sources})
target_link_libraries(rankle-cli PUBLIC rankle-campaign)

add_executable(rankle main.c)
target_link_libraries(rankle PRIVATE rankle-cli)
# What the command starts, loads, and builds adapters from.
add_dependencies(rankle rankle-worker rankle-worker-sanitized rankle-mutator rankle-kernels-plugin rankle-tensorflow-proto)
install(TARGETS rankle DESTINATION bin)

add_dependencies(rankle rankle-lines-plugin)
