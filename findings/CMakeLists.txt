rankle_glob(sources *.c */*.c)
add_library(rankle-findings STATIC ${sources})
target_link_libraries(rankle-findings PUBLIC rankle-host)
