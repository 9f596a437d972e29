# find_package(Rankle) gives the command as Rankle::rankle, the plug-in interface as Rankle::plugin, and:
#
#   rankle_add_target(NAME SOURCES adapter.c... [LIBRARIES library...] [HARNESSES operator...])
#
# It builds the plug-in rankle/NAME.so in the build folder, as the CMake target rankle-NAME. Where
# LIB_FUZZING_ENGINE is set, as in OSS-Fuzz, it also builds rankle/harnesses/NAME_OPERATOR for each operator.
cmake_policy(VERSION 3.20)

option(RANKLE_INSTRUMENT "Build adapters, and their LIBRARIES, with sanitizers and coverage counters" OFF)
set(LIB_FUZZING_ENGINE "$ENV{LIB_FUZZING_ENGINE}" CACHE STRING "What links a harness with its engine")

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
    INTERFACE_COMPILE_FEATURES c_std_11
    RANKLE_PREFIX "${Rankle_PREFIX}")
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
  # Where vm.mmap_rnd_bits is 32, clang 14's AddressSanitizer kills position-independent programs at random.
  target_link_options(${target} PUBLIC ${sanitizers} $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>)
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

function(_rankle_add_harnesses name operators libraries)
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    message(FATAL_ERROR "Engines are linked as C++: HARNESSES needs CXX among the project's LANGUAGES")
  endif()
  find_library(RANKLE_PROTOBUF_C libprotobuf-c.a REQUIRED)
  separate_arguments(engine UNIX_COMMAND "${LIB_FUZZING_ENGINE}")
  get_target_property(prefix Rankle::plugin RANKLE_PREFIX)
  set(archives standalone harness case case-proto plugin kernels)
  list(TRANSFORM archives REPLACE ".+" "librankle-\\0.a")
  list(TRANSFORM archives PREPEND "${prefix}/lib/")
  foreach(operator IN LISTS operators)
    set(harness rankle-${name}-${operator})
    add_executable(${harness} "${prefix}/share/rankle/standalone/entry.c")
    target_compile_definitions(${harness} PRIVATE "RK_HARNESS_OPERATOR=\"${operator}\"")
    target_link_libraries(${harness} PRIVATE rankle-${name}.adapter ${libraries} ${archives}
      "${RANKLE_PROTOBUF_C}" ${engine})
    target_link_options(${harness} PRIVATE -no-pie)
    set_target_properties(${harness} PROPERTIES LINKER_LANGUAGE CXX OUTPUT_NAME "${name}_${operator}"
      RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/rankle/harnesses")
  endforeach()
endfunction()

function(rankle_add_target name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;LIBRARIES;HARNESSES")
  if(NOT name MATCHES "^[A-Za-z0-9_-]+$" OR NOT given_SOURCES OR DEFINED given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: rankle_add_target(NAME SOURCES adapter.c... [LIBRARIES library...] "
      "[HARNESSES operator...]), where NAME is letters, digits, - and _")
  endif()
  if(NOT CMAKE_C_COMPILER_LOADED)
    message(FATAL_ERROR "rankle_add_target needs C among the project's LANGUAGES")
  endif()
  if(RANKLE_INSTRUMENT AND NOT CMAKE_C_COMPILER_ID STREQUAL Clang)
    message(FATAL_ERROR "RANKLE_INSTRUMENT needs clang: configure a new build folder with CC=clang CXX=clang++")
  endif()

  set(watched "")
  _rankle_take_libraries("${name}.so" "${given_LIBRARIES}")
  list(REMOVE_DUPLICATES watched)
  list(TRANSFORM watched REPLACE ".+" "\"\\0\", ")
  list(JOIN watched "" watched)
  set(folder "${CMAKE_BINARY_DIR}/rankle")
  file(GENERATE OUTPUT "${folder}/${name}-libraries.c"
    CONTENT "__attribute__((visibility(\"default\"))) const char *const rk_linked_libraries[] = {${watched}0};\n")

  set(adapter rankle-${name}.adapter)
  add_library(${adapter} OBJECT ${given_SOURCES})
  _rankle_prepare(${adapter})
  target_compile_options(${adapter} PRIVATE -g $<$<C_COMPILER_ID:Clang>:-gdwarf-aranges>)
  target_link_libraries(${adapter} PUBLIC ${given_LIBRARIES} Rankle::plugin)

  add_library(rankle-${name} MODULE "${folder}/${name}-libraries.c")
  target_link_libraries(rankle-${name} PRIVATE ${adapter} ${given_LIBRARIES})
  target_link_options(rankle-${name} PRIVATE LINKER:--exclude-libs,librankle-plugin.a:librankle-kernels.a)
  set_target_properties(rankle-${name} PROPERTIES PREFIX "" OUTPUT_NAME "${name}" LIBRARY_OUTPUT_DIRECTORY "${folder}")

  if(LIB_FUZZING_ENGINE AND given_HARNESSES)
    _rankle_add_harnesses("${name}" "${given_HARNESSES}" "${given_LIBRARIES}")
  endif()
endfunction()
