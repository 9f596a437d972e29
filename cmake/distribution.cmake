# What an installation has beside the programs, and the Debian package of it all.

# Each file finds its prefix from its own place, so that an installation may be moved.
function(rankle_pkg_config name description requires libraries)
  set(file "${PROJECT_BINARY_DIR}/lib/pkgconfig/${name}.pc")
  configure_file(cmake/rankle.pc.in "${file}" @ONLY)
  install(FILES "${file}" DESTINATION lib/pkgconfig)
endfunction()
rankle_pkg_config(rankle-kernels "Rankle's tensor kernels" "" "-lrankle-kernels -lm")
rankle_pkg_config(rankle "The plug-in interface of Rankle" rankle-kernels -lrankle-plugin)
rankle_pkg_config(rankle-standalone "Makes a Rankle plug-in a harness for libFuzzer or AFL++" rankle
  "-no-pie -lrankle-standalone -lrankle-harness -lrankle-case -lrankle-case-proto -l:libprotobuf-c.a")

set(manual "${PROJECT_BINARY_DIR}/share/man/man1/rankle.1.gz")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/man/man1")
add_custom_command(OUTPUT "${manual}"
  COMMAND scripts/man_page.sh $<TARGET_FILE:rankle> docs/rankle.1.in "${manual}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  DEPENDS rankle "${PROJECT_SOURCE_DIR}/scripts/man_page.sh" "${PROJECT_SOURCE_DIR}/docs/rankle.1.in" VERBATIM)
add_custom_target(manual ALL DEPENDS "${manual}")
install(FILES "${manual}" DESTINATION share/man/man1)
install(FILES scripts/completion.bash DESTINATION share/bash-completion/completions RENAME rankle)
install(DIRECTORY docs DESTINATION share/doc/rankle PATTERN *.in EXCLUDE)
install(FILES CHANGELOG.md DESTINATION share/doc/rankle)
install(FILES LICENSE DESTINATION share/doc/rankle RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME rankle)
set(CPACK_PACKAGE_CONTACT "The Rankle authors")
set(CPACK_PACKAGE_DESCRIPTION "Rankle fuzzes the operators of ONNX Runtime, TensorFlow, PyTorch or your own
library, and turns each failure into a minimised, checked report.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Rankle compiles adapters and C reproducers while it runs.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang, g++, libclang-rt-dev, libdlpack-dev, libprotobuf-c-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "afl++, llvm")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libtorch-dev, python3-torch")
include(CPack)
