# find_package(Rankle) gives the command as Rankle::rankle, the plug-in interface as Rankle::plugin, and:
#
#   rankle_add_target(NAME SOURCES adapter.c... [LIBRARIES library...])
#
# It builds the plug-in rankle/NAME.so in the build folder, as the CMake target rankle-NAME.
cmake_policy(VERSION 3.20)

option(RANKLE_INSTRUMENT "Build adapters, and their LIBRARIES, with sanitizers and coverage counters" OFF)

get_filename_component(Rankle_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
find_path(RANKLE_DLPACK_INCLUDE dlpack/dlpack.h REQUIRED)

if(NOT TARGET Rankle::plugin)
  add_executable(Rankle::rankle IMPORTED)
  set_target_properties(Rankle::rankle PROPERTIES IMPORTED_LOCATION "${Rankle_PREFIX}/bin/rankle")
  add_library(Rankle::plugin STATIC IMPORTED)
  set_target_properties(Rankle::plugin PROPERTIES
    IMPORTED_LOCATION "${Rankle_PREFIX}/lib/librankle-plugin.a"
    INTERFACE_INCLUDE_DIRECTORIES "${Rankle_PREFIX}/include;${RANKLE_DLPACK_INCLUDE}"
    INTERFACE_LINK_LIBRARIES "${Rankle_PREFIX}/lib/librankle-kernels.a;m"
    INTERFACE_COMPILE_FEATURES c_std_11)
endif()

# Makes a target that this project compiles fit for a plug-in.
function(_rankle_prepare target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  if(NOT RANKLE_INSTRUMENT)
    return()
  endif()
  set(sanitizers -fsanitize=address,undefined)
  # Lines are found through .debug_aranges, which clang writes only on request.
  target_compile_options(${target} PRIVATE ${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer -g
    -gdwarf-aranges -fsanitize-coverage=inline-8bit-counters,pc-table)
  target_link_options(${target} PUBLIC ${sanitizers})
endfunction()

# Prepares `libraries`, and appends to `watched` the file names that hold their code: `plugin` for a static one.
function(_rankle_take_libraries plugin libraries)
  foreach(library IN LISTS libraries)
    set(type "")
    set(imported ON)
    if(TARGET "${library}")
      get_target_property(aliased "${library}" ALIASED_TARGET)
      if(aliased)
        set(library "${aliased}")
      endif()
      get_target_property(type "${library}" TYPE)
      get_target_property(imported "${library}" IMPORTED)
    endif()
    if(type STREQUAL INTERFACE_LIBRARY)
      get_property(members TARGET "${library}" PROPERTY INTERFACE_LINK_LIBRARIES)
      _rankle_take_libraries("${plugin}" "${members}")
    elseif(NOT imported)
      _rankle_prepare("${library}")
      if(type STREQUAL SHARED_LIBRARY)
        list(APPEND watched "$<TARGET_SONAME_FILE_NAME:${library}>")
      else()
        list(APPEND watched "${plugin}")
      endif()
    else()
      if(type)
        get_target_property(library "${library}" LOCATION)
      endif()
      if(library MATCHES "/([^/]+\\.so)[.0-9]*$")
        list(APPEND watched "${CMAKE_MATCH_1}")
      elseif(library MATCHES "\\.a$")
        list(APPEND watched "${plugin}")
      endif()
    endif()
  endforeach()
  set(watched "${watched}" PARENT_SCOPE)
endfunction()

function(rankle_add_target name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;LIBRARIES")
  if(NOT name MATCHES "^[A-Za-z0-9_-]+$" OR NOT given_SOURCES OR DEFINED given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: rankle_add_target(NAME SOURCES adapter.c... [LIBRARIES library...]), "
      "where NAME is letters, digits, - and _")
  endif()
  if(NOT CMAKE_C_COMPILER_LOADED)
    message(FATAL_ERROR "rankle_add_target needs C among the project's LANGUAGES")
  endif()
  if(RANKLE_INSTRUMENT AND NOT CMAKE_C_COMPILER_ID STREQUAL Clang)
    message(FATAL_ERROR "RANKLE_INSTRUMENT needs clang: configure a new build folder with CC=clang CXX=clang++")
  endif()

  set(watched "")
  _rankle_take_libraries("${name}.so" "${given_LIBRARIES}")
  if(NOT watched)
    set(watched "${name}.so")
  endif()
  list(REMOVE_DUPLICATES watched)
  list(JOIN watched "\", \"" watched)
  set(folder "${CMAKE_BINARY_DIR}/rankle")
  file(GENERATE OUTPUT "${folder}/${name}-libraries.c"
    CONTENT "const char *const rk_linked_libraries[] = {\"${watched}\", 0};\n")

  add_library(rankle-${name} MODULE ${given_SOURCES} "${folder}/${name}-libraries.c")
  _rankle_prepare(rankle-${name})
  target_compile_options(rankle-${name} PRIVATE -g $<$<C_COMPILER_ID:Clang>:-gdwarf-aranges>)
  target_link_libraries(rankle-${name} PRIVATE ${given_LIBRARIES} Rankle::plugin)
  # The sanitizers' runtime is the worker's, so an instrumented plug-in has symbols left open.
  target_link_options(rankle-${name} PRIVATE LINKER:--exclude-libs,librankle-plugin.a:librankle-kernels.a
    $<$<NOT:$<BOOL:${RANKLE_INSTRUMENT}>>:LINKER:--no-undefined>)
  set_target_properties(rankle-${name} PROPERTIES PREFIX "" OUTPUT_NAME "${name}" LIBRARY_OUTPUT_DIRECTORY "${folder}")
endfunction()
