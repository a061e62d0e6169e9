add_executable(bench_search search.c)
target_link_libraries(bench_search PRIVATE hg_bench hg_treesearch hg_io)
set_target_properties(bench_search PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
