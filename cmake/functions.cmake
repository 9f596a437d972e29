# Sets `variable` to the files that match the patterns, and configures again when that set changes.
function(rankle_glob variable)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

# Makes a static library of the code that protobuf-c generates from `proto`.
function(rankle_proto_library name proto)
  get_filename_component(proto "${proto}" ABSOLUTE)
  get_filename_component(folder "${proto}" DIRECTORY)
  get_filename_component(stem "${proto}" NAME_WE)
  set(out "${PROJECT_BINARY_DIR}/generated")
  file(MAKE_DIRECTORY "${out}")
  add_custom_command(OUTPUT "${out}/${stem}.pb-c.c" "${out}/${stem}.pb-c.h"
    COMMAND protoc-c "--c_out=${out}" "-I${folder}" "-I${PROJECT_SOURCE_DIR}/case" "${proto}"
    DEPENDS "${proto}" VERBATIM)
  add_library(${name} STATIC "${out}/${stem}.pb-c.c")
  target_link_libraries(${name} PUBLIC "${PROTOBUF_C}" ${ARGN})
endfunction()

# Links a file or folder of the sources into the build folder, and installs it at the same place.
function(rankle_share source destination)
  get_filename_component(source "${source}" ABSOLUTE)
  get_filename_component(name "${source}" NAME)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${destination}")
  file(CREATE_LINK "${source}" "${PROJECT_BINARY_DIR}/${destination}/${name}" SYMBOLIC)
  if(IS_DIRECTORY "${source}")
    install(DIRECTORY "${source}" DESTINATION "${destination}")
  else()
    install(FILES "${source}" DESTINATION "${destination}")
  endif()
endfunction()
