# Builds the C library with cargo. docs/c.md says how to use it.
cmake_minimum_required(VERSION 3.21)
file(STRINGS Cargo.toml version_line REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(dxtrim VERSION ${version} LANGUAGES C)

find_program(DXTRIM_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
set(DXTRIM_CARGO_TARGET "" CACHE STRING "Rust's target triple, if it is not that of this machine")
set(DXTRIM_CARGO_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")

cmake_path(APPEND DXTRIM_CARGO_TARGET_DIR ${DXTRIM_CARGO_TARGET} release OUTPUT_VARIABLE dxtrim_LIBRARY_DIR)
set(dxtrim_DLL_DIR "${dxtrim_LIBRARY_DIR}")
set(dxtrim_INCLUDE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/capi/include")
include(capi/cmake/dxtrimTargets.cmake)

if(DXTRIM_CARGO_TARGET)
  set(target_option --target ${DXTRIM_CARGO_TARGET})
endif()
# cargo knows what is out of date, so it always runs.
add_custom_target(dxtrim_build ALL
  COMMAND "${DXTRIM_CARGO}" build --release --locked -p dxtrim-c --target-dir "${DXTRIM_CARGO_TARGET_DIR}" ${target_option}
  BYPRODUCTS "${dxtrim_STATIC}" "${dxtrim_SHARED}" ${dxtrim_IMPORT}
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)
add_dependencies(dxtrim::static dxtrim_build)
add_dependencies(dxtrim::shared dxtrim_build)

if(PROJECT_IS_TOP_LEVEL)
  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(dxtrimConfigVersion.cmake COMPATIBILITY SameMajorVersion)
  install(FILES capi/cmake/dxtrimConfig.cmake capi/cmake/dxtrimTargets.cmake "${CMAKE_CURRENT_BINARY_DIR}/dxtrimConfigVersion.cmake"
    DESTINATION lib/cmake/dxtrim)
  install(FILES capi/include/dxtrim.h DESTINATION include)
  install(FILES LICENSE DESTINATION share/doc/dxtrim)
  install(FILES "${dxtrim_STATIC}" ${dxtrim_IMPORT} DESTINATION lib)
  install(PROGRAMS "${dxtrim_SHARED}" DESTINATION $<IF:$<PLATFORM_ID:Windows>,bin,lib>)
endif()
