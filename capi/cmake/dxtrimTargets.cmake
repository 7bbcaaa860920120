# Defines dxtrim::static and dxtrim::shared, and dxtrim::dxtrim for the one that BUILD_SHARED_LIBS picks.
# They are in the folders that dxtrim_INCLUDE_DIR, dxtrim_LIBRARY_DIR and dxtrim_DLL_DIR name.

if(MSVC)
  set(dxtrim_STATIC "${dxtrim_LIBRARY_DIR}/dxtrim_c.lib")
  set(dxtrim_IMPORT "${dxtrim_LIBRARY_DIR}/dxtrim_c.dll.lib")
else()
  set(dxtrim_STATIC "${dxtrim_LIBRARY_DIR}/libdxtrim_c.a")
  if(WIN32)
    set(dxtrim_IMPORT "${dxtrim_LIBRARY_DIR}/libdxtrim_c.dll.a")
  endif()
endif()
if(WIN32)
  set(dxtrim_SHARED "${dxtrim_DLL_DIR}/dxtrim_c.dll")
  set(dxtrim_SYSTEM_LIBRARIES ntdll userenv ws2_32 dbghelp)
else()
  set(dxtrim_SHARED "${dxtrim_LIBRARY_DIR}/libdxtrim_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
  set(dxtrim_SYSTEM_LIBRARIES pthread m ${CMAKE_DL_LIBS})
endif()

if(TARGET dxtrim::dxtrim)
  return()
endif()
add_library(dxtrim::static STATIC IMPORTED GLOBAL)
set_target_properties(dxtrim::static PROPERTIES
  IMPORTED_LOCATION "${dxtrim_STATIC}"
  INTERFACE_INCLUDE_DIRECTORIES "${dxtrim_INCLUDE_DIR}"
  INTERFACE_LINK_LIBRARIES "${dxtrim_SYSTEM_LIBRARIES}")

add_library(dxtrim::shared SHARED IMPORTED GLOBAL)
set_target_properties(dxtrim::shared PROPERTIES
  IMPORTED_LOCATION "${dxtrim_SHARED}"
  IMPORTED_IMPLIB "${dxtrim_IMPORT}"
  INTERFACE_INCLUDE_DIRECTORIES "${dxtrim_INCLUDE_DIR}")
if(APPLE)
  set_target_properties(dxtrim::shared PROPERTIES IMPORTED_SONAME "@rpath/libdxtrim_c.dylib")
endif()

if(BUILD_SHARED_LIBS)
  add_library(dxtrim::dxtrim ALIAS dxtrim::shared)
else()
  add_library(dxtrim::dxtrim ALIAS dxtrim::static)
endif()
