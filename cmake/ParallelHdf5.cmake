# Finds an HDF5 that was built with the MPI in use.

# Debian and Ubuntu keep one for each MPI, told apart by the suffix that MPI's own programs have.
if(MPI_C_COMPILER MATCHES "(\\.[a-z]+)$" AND NOT HDF5_ROOT AND NOT DEFINED ENV{HDF5_ROOT})
  find_program(HDF5_C_COMPILER_EXECUTABLE h5pcc${CMAKE_MATCH_1})
endif()
set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "halogrid needs HDF5 built with MPI. Install or load it, or set HDF5_ROOT.")
endif()

# The ABI number of the MPI that the shared libraries are or need, as in libmpi.so.40; or nothing.
function(halogrid_mpi_abi variable)
  set(${variable} "" PARENT_SCOPE)
  foreach(library ${ARGN})
    if(library MATCHES "lib(hdf5|mpi)[^/]*\\.so" AND CMAKE_OBJDUMP)
      execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${library} OUTPUT_VARIABLE headers ERROR_QUIET)
      if(headers MATCHES "libmpi(ch)?\\.so\\.([0-9]+)")
        set(${variable} ${CMAKE_MATCH_2} PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()
endfunction()

# A mismatch would link, and crash at the first file.
halogrid_mpi_abi(ours ${MPI_C_LIBRARIES})
halogrid_mpi_abi(theirs ${HDF5_C_LIBRARIES})
if(ours AND theirs AND NOT ours EQUAL theirs)
  list(GET HDF5_C_LIBRARIES 0 library)
  message(FATAL_ERROR "${library} was built with another MPI than that of ${MPI_C_COMPILER}. In a "
                      "new build folder, set HDF5_ROOT or MPI_HOME so that they match.")
endif()
