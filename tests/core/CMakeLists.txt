halogrid_test(core SOURCES test_core.c RANKS 1 3)
