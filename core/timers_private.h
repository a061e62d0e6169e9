/* The store behind core/timers.h and core/work.h. */
#ifndef HG_CORE_TIMERS_PRIVATE_H
#define HG_CORE_TIMERS_PRIVATE_H

#include "core/timers.h"
#include "core/work.h"

enum { HG_MAX_TIMERS = 512, HG_MAX_TIMER_DEPTH = 16 };

struct hg_timers {
    hg_timer all[HG_MAX_TIMERS];
    int count;
    struct {
        hg_timer *timer;
        double start;
        bool is_aside;
    } open[HG_MAX_TIMER_DEPTH];
    int depth;
    hg_work work[HG_MAX_WORK_KINDS];
    int work_count;
};

#endif
