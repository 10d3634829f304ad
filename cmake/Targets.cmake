# The build tree is laid out like an install, so that the libraries find their modules the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH $ORIGIN $ORIGIN/.. $ORIGIN/${bin_to_lib})
set(CMAKE_BUILD_RPATH $ORIGIN)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# No -march here: it changes Eigen's alignment, and the distribution's PCL then crashes. Highway picks the
# instruction set at run time.
add_compile_options(-Wall -Wextra -Wshadow -fno-math-errno -fno-semantic-interposition -fvisibility-inlines-hidden
                    $<$<BOOL:${PCL_COPYDETECT_WERROR}>:-Werror>)
# GCC 12 warns of vector loads in branches of Eigen that never run for three numbers.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds>)
add_compile_definitions(EIGEN_DONT_PARALLELIZE PCL_COPYDETECT_VERSION="${PROJECT_VERSION}")
add_link_options(LINKER:--as-needed)

if(PCL_COPYDETECT_SANITIZE OR PCL_COPYDETECT_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=undefined -fno-omit-frame-pointer -g1
                      $<$<BOOL:${PCL_COPYDETECT_FUZZ}>:-fsanitize=fuzzer-no-link>)
  add_link_options(-fsanitize=address,undefined)
  # Under AddressSanitizer Eigen would otherwise free PCL's memory with an allocator of its own.
  add_compile_definitions(EIGEN_MALLOC_ALREADY_ALIGNED=1)
endif()

if(PCL_COPYDETECT_RACES)
  add_compile_options(-fsanitize=thread -g1)
  add_link_options(-fsanitize=thread)
endif()

# A library that is loaded on first use, so that no other command pays for the start-up of what it links.
function(pcl_copydetect_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_library(pcl_copydetect_${name} MODULE ${arg_SOURCES})
  target_link_libraries(pcl_copydetect_${name} PRIVATE pcl_copydetect_io pcl_copydetect pcl_copydetect_io_internals ${arg_LINK})
  target_link_options(pcl_copydetect_${name} PRIVATE LINKER:--exclude-libs,ALL)
  install(TARGETS pcl_copydetect_${name} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  add_dependencies(pcl_copydetect_modules pcl_copydetect_${name})
endfunction()

# A program that reads files in a process of its own. It lies beside the libraries, like a module.
function(pcl_copydetect_add_reader name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(pcl_copydetect_read_${name} ${arg_SOURCES})
  target_link_libraries(pcl_copydetect_read_${name} PRIVATE pcl_copydetect_reader ${arg_LINK})
  set_target_properties(pcl_copydetect_read_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  install(TARGETS pcl_copydetect_read_${name} RUNTIME DESTINATION ${CMAKE_INSTALL_LIBDIR})
  add_dependencies(pcl_copydetect_modules pcl_copydetect_read_${name})
endfunction()
add_custom_target(pcl_copydetect_modules ALL)
