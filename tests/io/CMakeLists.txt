halogrid_test(io SOURCES test_io.c USES hg_io RANKS 1 4 CPU_ONLY)
