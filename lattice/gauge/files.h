/* Between gauge files and a field in device memory. The links pass through buffers that are small
 * beside the field. Both calls are collective. In a context that only counts, they take their
 * buffers and touch no file. */
#ifndef HG_LATTICE_GAUGE_FILES_H
#define HG_LATTICE_GAUGE_FILES_H

#include "io/gauge/file.h"
#include "lattice/gauge/gauge.h"

/* Reads a probed file into `gauge`, and verifies it, plaquette included, as file->verify says.
 * `measured` gets the plaquette and the link trace, unless it is NULL. */
hg_status hg_load_gauge(hg_gauge_file *file, hg_gauge *gauge, hg_gauge_notes *measured);

/* As hg_gauge_file_write does. `notes` must have the field's plaquette and link trace. */
hg_status hg_save_gauge(const hg_gauge *gauge, const char *path, hg_gauge_format format,
                        const hg_gauge_notes *notes, bool replace);

#endif
