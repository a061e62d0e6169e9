/* Reads gauge files in the background: the first while the GPU starts, and each later one while the
 * one before it is being measured. */
#ifndef HG_APP_TASKS_GAUGE_READING_H
#define HG_APP_TASKS_GAUGE_READING_H

#include "app/tasks/gauge/input.h"

/* The `start_reading` of a task. */
void hg_start_on_first_configuration(hg_job *job);

/* Not collective; follows the count of the job's memory. Decides whether to read ahead, and adds
 * the memory that this takes. */
void hg_plan_reading_ahead(hg_job *job, hg_gauge_input *input);

/* Collective. Loads the job's file, and starts on the next result's. */
hg_status hg_read_configuration(hg_job *job, hg_gauge_input *input, hg_gauge *gauge);

#endif
