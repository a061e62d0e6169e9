halogrid_test(core SOURCES test_core.c RANKS 1 3)
halogrid_test(tuning_cache SOURCES test_tuning_cache.c RANKS 3 CPU_ONLY)
halogrid_test(memory_limit SOURCES test_memory_limit.c CPU_ONLY)
target_link_options(test_memory_limit PRIVATE LINKER:--wrap=fopen)
