# A project that uses dxtrim: from its sources if DXTRIM_SOURCE names them, and else as it is installed.
cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)

if(DXTRIM_SOURCE)
  add_subdirectory("${DXTRIM_SOURCE}" dxtrim)
else()
  find_package(dxtrim 0.1 REQUIRED)
endif()
find_package(Threads REQUIRED)

add_executable(in_c main.c)
set_target_properties(in_c PROPERTIES C_STANDARD 99)
target_link_libraries(in_c dxtrim::dxtrim)

add_executable(in_cpp main.cpp)
set_target_properties(in_cpp PROPERTIES CXX_STANDARD 17)
target_link_libraries(in_cpp dxtrim::shared Threads::Threads)
