pkg_check_modules(LAPACKE REQUIRED IMPORTED_TARGET lapacke)

halogrid_test(batched SOURCES test_batched.c problem.c residuals.c USES hg_batched PkgConfig::LAPACKE)
# Lets the reference products vectorise.
set_source_files_properties(residuals.c PROPERTIES COMPILE_OPTIONS $<$<C_COMPILER_ID:GNU>:-fcx-limited-range>)
