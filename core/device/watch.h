/* What kernels that wait for other ranks tell the host: how long they have waited, and whether one
 * gave up. Nothing here is collective. */
#ifndef HG_CORE_DEVICE_WATCH_H
#define HG_CORE_DEVICE_WATCH_H

#include "core/device/pool.h"
#include "core/timers.h"

HG_BEGIN_C

/* The types are those of atomicAdd. */
typedef struct {
    unsigned long long nanoseconds, calls;
} hg_wait_total;

/* What a kernel needs in order to wait. */
typedef struct {
    hg_wait_total *total; /* device memory, to which it adds its wait */
    int *missed_rank;     /* pinned: -1, or a rank whose signal never came */
    uint64_t patience;    /* in nanoseconds */
} hg_waiting;

enum { HG_MAX_WAIT_TOTALS = 128, HG_WATCH_READINGS = 1024 };

/* A total keeps its path for as long as the context lives, since graphs hold its address. */
typedef struct hg_watch {
    hg_pool pool;
    hg_wait_total *totals; /* device memory; the first takes the waits that no timer counts */
    char paths[HG_MAX_WAIT_TOTALS][HG_TIMER_PATH_BYTES];
    int count;
    /* Pinned room for results that the host reads while the stream goes on. It is kept here since
     * pinning takes about a millisecond. */
    double *readings;
    int *missed_rank;
    double patience; /* in seconds: HALOGRID_PATIENCE, or 600 */
} hg_watch;

/* Gives the context its watch, unless it has one. */
hg_status hg_watch_create(hg_context *context);

/* For a kernel whose wait counts as the phase `name` inside the innermost open one, or with NULL
 * not at all. In a graph, the open one is the phase in which it was captured. The context must have
 * its watch. */
hg_waiting hg_watch_phase(hg_context *context, const char *name);

/* Waits for the stream, and moves the totals to `taken`, which has room for all of them. */
hg_status hg_watch_take_totals(hg_context *context, hg_wait_total *taken);

/* Fails if a kernel has given up. Every wait for the device ends with this. */
hg_status hg_watch_check(hg_context *context);

void hg_watch_destroy(hg_context *context);

HG_END_C

#endif
