#include "batched/backends.h"
#include "batched/unblocked.h"

void NAMED(hg_batched_cpu)(bool invert, hg_batch a, int *info) {
#pragma omp parallel for
    for (int64_t m = 0; m < a.count; m++)
        info[m] = invert ? invert_one(a, m) : cholesky_one(a, m);
}
