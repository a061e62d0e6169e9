# Run by CPack. Copies the project's own files, and no builds or results that lie among them.
cmake_policy(VERSION 3.22)
if(CPACK_INSTALL_CMAKE_PROJECTS)
  return() # a binary package
endif()
include(${CMAKE_CURRENT_LIST_DIR}/Commit.cmake)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH source)

if(EXISTS ${source}/.git)
  execute_process(COMMAND git ls-files WORKING_DIRECTORY ${source} OUTPUT_VARIABLE files
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" files "${files}")
else()
  file(GLOB_RECURSE files RELATIVE ${source} ${source}/*)
  list(FILTER files EXCLUDE REGEX "^build|^[^/]*\\.h5$|__pycache__|_cache/")
endif()
foreach(file ${files})
  cmake_path(GET file PARENT_PATH folder)
  file(COPY ${source}/${file} DESTINATION ${CMAKE_CURRENT_BINARY_DIR}/${folder})
endforeach()
halogrid_commit(${source} commit)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/.commit "${commit}\n")
