# halogrid_commit(<source folder> <variable>): the commit of a checkout, or of a source tarball.
function(halogrid_commit source variable)
  if(EXISTS ${source}/.git)
    execute_process(COMMAND git describe --always --dirty --exclude=* WORKING_DIRECTORY ${source}
                    OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  elseif(EXISTS ${source}/.commit)
    file(STRINGS ${source}/.commit found LIMIT_COUNT 1)
  endif()
  if("${found}" STREQUAL "")
    set(found "unknown commit")
  endif()
  set(${variable} ${found} PARENT_SCOPE)
endfunction()
