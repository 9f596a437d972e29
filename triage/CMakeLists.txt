pkg_check_modules(DW REQUIRED IMPORTED_TARGET libdw)
rankle_glob(sources *.c */*.c)
add_library(rankle-triage STATIC ${sources})
# The demangler is linked statically: the system's C++ runtime would keep a library's newer one from loading.
target_link_libraries(rankle-triage PUBLIC rankle-findings PkgConfig::DW :libstdc++.a)
rankle_share(templates share/rankle)
