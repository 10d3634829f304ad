# A user's project. It takes an installed pcl_copydetect or, given COPYDETECT_GIT, fetches and builds it.
cmake_minimum_required(VERSION 4.4)
project(consumer C CXX)

find_package(PCL REQUIRED QUIET COMPONENTS common filters)
if(COPYDETECT_GIT)
  include(FetchContent)
  FetchContent_Declare(pcl_copydetect GIT_REPOSITORY ${COPYDETECT_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(pcl_copydetect)
else()
  find_package(pcl_copydetect 1 REQUIRED)
endif()

add_executable(pipeline pipeline.cpp)
target_link_libraries(pipeline PRIVATE pcl_copydetect::pcl_copydetect pcl_copydetect::io pcl_filters)

# The manual's examples, which check.sh takes out of docs/api.md.
file(GLOB examples ${EXAMPLES}/example-*.cpp)
if(EXAMPLES)
  add_library(examples STATIC ${examples})
  target_link_libraries(examples PRIVATE pcl_copydetect::pcl_copydetect pcl_copydetect::io)
endif()
