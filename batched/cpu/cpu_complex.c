#define PARTS 2
#include "batched/cpu/driver.h"

hg_status HG_BATCHED_NAME(hg_batched_cpu_complex)(hg_context *context, const hg_batched_job *job) {
    return run_on_cpu(context, job);
}
