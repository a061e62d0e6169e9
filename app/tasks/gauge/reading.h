/* Reads an ensemble's gauge files, each while the one before it is being measured. */
#ifndef HG_APP_TASKS_GAUGE_READING_H
#define HG_APP_TASKS_GAUGE_READING_H

#include "app/tasks/gauge/input.h"

/* Not collective; follows the count of the job's memory. Decides whether to read ahead, and adds
 * the memory that this takes. */
void hg_plan_reading_ahead(hg_job *job, hg_gauge_input *input);

/* Collective. Loads the job's file, measures it into `notes`, and starts on the next result's. */
hg_status hg_read_configuration(hg_job *job, hg_gauge_input *input, hg_gauge *gauge,
                                hg_gauge_notes *notes);

#endif
