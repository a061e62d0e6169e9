add_library(hg_fft_test_support STATIC reference.c)
target_link_libraries(hg_fft_test_support PUBLIC hg_test_support hg_fft3d)

halogrid_test(fft3d SOURCES test_fft3d.c USES hg_fft_test_support RANKS 7)
