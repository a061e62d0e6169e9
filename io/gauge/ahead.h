/* Reads, decodes and checks a rank's brick of a gauge file on other threads, before it is needed.
 * What they find is judged, and reported, only when the file is read with `file->ahead` set. If
 * they fail, or the file changes, it is then simply read again. Nothing here is collective. */
#ifndef HG_IO_GAUGE_AHEAD_H
#define HG_IO_GAUGE_AHEAD_H

#include "io/gauge/file.h"

/* False for the formats that go through HDF5 or NumPy's reader, which only one thread may use. */
bool hg_can_read_ahead(const hg_gauge_file *file);

/* The memory that it holds from its first start until it is destroyed. */
size_t hg_gauge_ahead_bytes(const hg_grid *grid);

/* NULL if memory is short. The other calls accept that. */
hg_gauge_ahead *hg_gauge_ahead_create(void);
void hg_gauge_ahead_destroy(hg_gauge_ahead *ahead);

/* Drops what was read before, and starts on a probed file with so many threads. The links go to
 * `gpu`, which is the same at each start, or if that is NULL to the host. It does nothing where it
 * cannot, as for a file that has changed just now. */
void hg_gauge_ahead_start(hg_gauge_ahead *ahead, const hg_gauge_file *file, const hg_grid *grid,
                          int threads, const hg_device *gpu);

#endif
