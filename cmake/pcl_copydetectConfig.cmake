include(CMakeFindDependencyMacro)
# PCL's own configuration needs C.
enable_language(C)
# Asking again would replace the components, and PCL_LIBRARIES, of a project that has found PCL already.
if(NOT TARGET pcl_search)
  set(pcl_copydetect_earlier_libraries ${PCL_LIBRARIES})
  find_dependency(PCL COMPONENTS common kdtree search)
  list(APPEND PCL_LIBRARIES ${pcl_copydetect_earlier_libraries})
endif()
find_dependency(Eigen3 NO_MODULE)
include(${CMAKE_CURRENT_LIST_DIR}/pcl_copydetectTargets.cmake)
