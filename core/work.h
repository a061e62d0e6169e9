/* Counts of what kernels compute and move, and of what ranks send. They are kept by the outermost
 * open timer, and hg_timers_clear forgets them too. Nothing here is collective. */
#ifndef HG_CORE_WORK_H
#define HG_CORE_WORK_H

#include "core/context.h"

HG_BEGIN_C

enum { HG_MAX_WORK_KINDS = 512, HG_MAX_RECORDED_KINDS = 48 };

/* Bytes are the least that a kernel must move, or else those that were sent. */
typedef struct {
    const char *name; /* a literal */
    int level, bits, columns;
    double flops, bytes;
    int64_t messages, calls;
    const char *phase; /* set by hg_count_work */
} hg_work;

/* What a graph does each time that it runs. */
typedef struct hg_work_recording {
    hg_work kinds[HG_MAX_RECORDED_KINDS];
    int count;
} hg_work_recording;

/* Adds to the phase's count of this kind of work; to context->recording instead, while that is
 * set. Outside all timers it does nothing. */
void hg_count_work(hg_context *context, hg_work work);
void hg_count_recording(hg_context *context, const hg_work_recording *recording);

/* In order of first use. */
const hg_work *hg_counted_work(const hg_context *context, int *count);

HG_END_C

#endif
