/* The [lattice] and [gauge] sections, for the tasks that need a gauge field. */
#ifndef HG_APP_TASKS_GAUGE_INPUT_H
#define HG_APP_TASKS_GAUGE_INPUT_H

#include "app/run/task.h"
#include "io/gauge/file.h"
#include "lattice/gauge/gauge.h"

typedef struct {
    hg_grid grid;
    hg_gauge_file file;     /* probed, if the config names one */
    double saved_plaquette; /* of this field in gauge.save from an earlier run, or NAN */
    bool reads_ahead;       /* the next configuration, during this one */
    bool uploads_ahead;     /* into the GPU's memory, and not the host's */
} hg_gauge_input;

/* Not collective. Finds the size and the process grid, and looks at the files' headers. */
hg_status hg_gauge_input_check(hg_job *job, hg_gauge_input *input);

#endif
