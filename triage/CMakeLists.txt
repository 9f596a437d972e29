pkg_check_modules(DW REQUIRED IMPORTED_TARGET libdw)
rankle_glob(sources *.c)
add_library(rankle-triage STATIC ${sources})
target_link_libraries(rankle-triage PUBLIC rankle-harness rankle-json PkgConfig::GLIB PkgConfig::DW stdc++)
