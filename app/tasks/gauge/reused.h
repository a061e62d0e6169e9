/* What the lattice tasks keep from one configuration to the next. */
#ifndef HG_APP_TASKS_GAUGE_REUSED_H
#define HG_APP_TASKS_GAUGE_REUSED_H

#include "app/run/task.h"
#include "io/gauge/file.h"
#include "lattice/fields/geometry.h"

typedef struct {
    struct hg_gauge_ahead *ahead; /* NULL until a file is read ahead */
    hg_geometry geometry;         /* zeroed while none is kept */
} hg_lattice_reuse;

/* Not collective. The job's, which is made at the first call. NULL if memory is short, or if the
 * job is only being counted. */
hg_lattice_reuse *hg_lattice_reuse_of(const hg_job *job);

#endif
