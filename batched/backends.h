/* What runs a checked call, per device and precision; private to batched/. */
#ifndef HG_BATCHED_BACKENDS_H
#define HG_BATCHED_BACKENDS_H

#include "batched/batched.h"

HG_BEGIN_C

void hg_batched_cpu_32(bool invert, hg_batch a, int *info);
void hg_batched_cpu_64(bool invert, hg_batch a, int *info);
void hg_batched_gpu_32(hg_stream stream, bool invert, hg_batch a, int *info);
void hg_batched_gpu_64(hg_stream stream, bool invert, hg_batch a, int *info);

HG_END_C

#endif
