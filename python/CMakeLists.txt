# With this folder on PYTHONPATH, the package is imported from the build.
set(package ${CMAKE_CURRENT_BINARY_DIR}/pcl_copydetect)
file(MAKE_DIRECTORY ${package})
file(GLOB package_files CONFIGURE_DEPENDS pcl_copydetect/*.py pcl_copydetect/*.pyi pcl_copydetect/py.typed)
foreach(file ${package_files})
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

Python_add_library(pcl_copydetect_python MODULE WITH_SOABI binding/module.cpp)
target_link_libraries(pcl_copydetect_python
  PRIVATE pcl_copydetect::io nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX pybind11::headers)
# Nothing here is hot.
target_compile_options(pcl_copydetect_python PRIVATE $<$<CONFIG:Release>:-Og>)
set_target_properties(pcl_copydetect_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/lib CXX_VISIBILITY_PRESET hidden)
add_dependencies(pcl_copydetect_python pcl_copydetect_modules)

# The component `python` is the wheel's content. It has its own copy of the libraries, with all that lies beside them.
set(component COMPONENT python EXCLUDE_FROM_ALL)
get_target_property(modules pcl_copydetect_modules MANUALLY_ADDED_DEPENDENCIES)
install(FILES ${package_files} DESTINATION pcl_copydetect ${component})
install(TARGETS pcl_copydetect_python LIBRARY DESTINATION pcl_copydetect ${component})
install(TARGETS pcl_copydetect pcl_copydetect_io ${modules}
        LIBRARY DESTINATION pcl_copydetect/lib ${component} NAMELINK_SKIP
        RUNTIME DESTINATION pcl_copydetect/lib ${component})
