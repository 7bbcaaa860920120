# What find_package(dxtrim) reads, from lib/cmake/dxtrim of an installation, wherever that has been moved.

get_filename_component(dxtrim_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(dxtrim_INCLUDE_DIR "${dxtrim_PREFIX}/include")
set(dxtrim_LIBRARY_DIR "${dxtrim_PREFIX}/lib")
set(dxtrim_DLL_DIR "${dxtrim_PREFIX}/bin")
include("${CMAKE_CURRENT_LIST_DIR}/dxtrimTargets.cmake")
