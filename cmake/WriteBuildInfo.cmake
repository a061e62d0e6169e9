# Run at every build, so that the version names the present commit. Rewrites OUTPUT only on a change.
include(${CMAKE_CURRENT_LIST_DIR}/Commit.cmake)
halogrid_commit(${SOURCE_DIR} commit)
configure_file(${TEMPLATE} ${OUTPUT} @ONLY)
