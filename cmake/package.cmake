# The package that find_package(Rankle) finds, in an installation and in the build folder alike.
include(CMakePackageConfigHelpers)
set(version_file "${PROJECT_BINARY_DIR}/lib/cmake/Rankle/RankleConfigVersion.cmake")
write_basic_package_version_file("${version_file}" COMPATIBILITY SameMinorVersion)
install(FILES "${version_file}" DESTINATION lib/cmake/Rankle)
rankle_share(cmake/RankleConfig.cmake lib/cmake/Rankle)
rankle_share(examples share/rankle)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/scripts/fuzz.sbatch" "${PROJECT_BINARY_DIR}/share/rankle/fuzz.sbatch" SYMBOLIC)
install(PROGRAMS scripts/fuzz.sbatch DESTINATION share/rankle)
