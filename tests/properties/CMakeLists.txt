halogrid_test(plans SOURCES test_plans.c USES hg_multigrid CPU_ONLY)
halogrid_test(invariance SOURCES test_invariance.c USES hg_test_lattice hg_multigrid RANKS 2 3 4)
