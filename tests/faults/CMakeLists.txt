# Each NAME.patch injects one fault into a copy of the kernel files that it names. `faults` builds
# faults/NAME/plugin.so from those copies and the unchanged objects of the other kernels.
find_program(PATCH patch REQUIRED)
add_custom_target(faults)

rankle_glob(patches *.patch)
foreach(patch ${patches})
  get_filename_component(name "${patch}" NAME_WE)
  set(folder "${PROJECT_BINARY_DIR}/faults/${name}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${patch}")
  file(STRINGS "${patch}" files REGEX "^\\+\\+\\+ b/")
  list(TRANSFORM files REPLACE "^\\+\\+\\+ b/" "")
  list(TRANSFORM files PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE originals)
  list(TRANSFORM files PREPEND "${folder}/" OUTPUT_VARIABLE copies)
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(OUTPUT ${copies}
    COMMAND cp --parents ${files} "${folder}"
    COMMAND "${PATCH}" --silent --force --no-backup-if-mismatch -p1 -d "${folder}" -i "${patch}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" DEPENDS "${patch}" ${originals} VERBATIM)

  rankle_kernels_plugin(fault-${name} "${folder}" ${copies})
  # Some faults are assertions. A stack names the copy as it would the original.
  target_compile_options(fault-${name} PRIVATE -UNDEBUG "-ffile-prefix-map=${folder}/=")
  set_target_properties(fault-${name} PROPERTIES EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(faults fault-${name})
endforeach()
