# A user's project that brings its own geometry.
cmake_minimum_required(VERSION 4.4)
project(core_only CXX)

find_package(pcl_copydetect 1 QUIET COMPONENTS io)
if(pcl_copydetect_FOUND)
  message(FATAL_ERROR "A core-only install claims to have the component io")
endif()

find_package(pcl_copydetect 1 REQUIRED)
add_executable(register register.cpp)
target_link_libraries(register PRIVATE pcl_copydetect::pcl_copydetect)
