include(ParallelHdf5)
find_package(ZLIB REQUIRED)
pkg_check_modules(INIH REQUIRED IMPORTED_TARGET GLOBAL inih)

halogrid_module(io
  SOURCES draft.c ini.c values.c
          gauge_links.c gauge_lime.c gauge_nersc.c gauge_payload.c gauge_probe.c gauge_read.c
          gauge_unmarked.c gauge_write.c
          h5_common.c h5_read.c h5_summary.c h5_timings.c h5_write.c
          instance_file.c instance_sheet.c instance_text.c taillard.c
  USES hg_comm PkgConfig::INIH ZLIB::ZLIB ${HDF5_C_LIBRARIES})
target_include_directories(hg_io SYSTEM PUBLIC ${HDF5_C_INCLUDE_DIRS})
