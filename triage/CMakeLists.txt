pkg_check_modules(DW REQUIRED IMPORTED_TARGET libdw)
rankle_glob(sources *.c)
add_library(rankle-triage STATIC ${sources})
# The demangler is linked statically: the system's C++ runtime would keep a library's newer one from loading.
target_link_libraries(rankle-triage PUBLIC rankle-channel rankle-json rankle-probes rankle-plugin PkgConfig::GLIB PkgConfig::DW
  :libstdc++.a)
rankle_share(templates share/rankle)
rankle_share("${PROJECT_SOURCE_DIR}/scripts/serve_reproducers.py" share/rankle/scripts)
