#include "core/device/watch.h"

#include "core/device/device.h"

#include <stdlib.h>
#include <string.h>

/* Long, since a healthy rank may be busy with a file while the others wait for it. */
static const double DEFAULT_PATIENCE = 600;

static hg_status read_patience(hg_context *context, double *seconds) {
    const char *text = getenv("HALOGRID_PATIENCE");
    *seconds = DEFAULT_PATIENCE;
    if (!text || !*text)
        return HG_OK;
    char *end = NULL;
    *seconds = strtod(text, &end);
    if (*end == '\0' && *seconds > 0 && *seconds <= 1e9)
        return HG_OK;
    return hg_fail(
        context, HG_BAD_INPUT,
        "HALOGRID_PATIENCE is \"%s\", but must be a number of seconds from above 0 to 1e9", text);
}

static hg_status fill(hg_watch *watch) {
    hg_context *context = watch->pool.context;
    HG_TRY(read_patience(context, &watch->patience));
    HG_TRY(HG_ALLOCATE(&watch->pool, HG_DEVICE, watch->totals, HG_MAX_WAIT_TOTALS));
    HG_TRY(HG_ALLOCATE(&watch->pool, HG_PINNED, watch->readings, HG_WATCH_READINGS + 1));
    watch->missed_rank = (int *)(watch->readings + HG_WATCH_READINGS);
    *watch->missed_rank = -1;
    watch->count = 1;
    return hg_zero(context, watch->totals, sizeof *watch->totals * HG_MAX_WAIT_TOTALS);
}

hg_status hg_watch_create(hg_context *context) {
    if (context->device.watch)
        return HG_OK;
    hg_pool pool = {.context = context, .is_overhead = true};
    hg_watch *made = NULL;
    HG_TRY(HG_ALLOCATE(&pool, HG_HOST, made, 1));
    made->pool = pool;
    const hg_status status = fill(made);
    if (status == HG_OK)
        context->device.watch = made;
    else
        hg_pool_release(&made->pool);
    return status;
}

static int find_or_add_total(hg_watch *watch, const char *phase, const char *name) {
    char path[HG_TIMER_PATH_BYTES];
    if (snprintf(path, sizeof path, "%s/%s", phase, name) >= (int)sizeof path)
        return 0;
    for (int i = 1; i < watch->count; i++)
        if (strcmp(watch->paths[i], path) == 0)
            return i;
    if (watch->count == HG_MAX_WAIT_TOTALS)
        return 0;
    memcpy(watch->paths[watch->count], path, sizeof path);
    return watch->count++;
}

hg_waiting hg_watch_phase(hg_context *context, const char *name) {
    hg_watch *watch = context->device.watch;
    const char *phase = name ? hg_timer_path(context) : NULL;
    return (hg_waiting){watch->totals + (phase ? find_or_add_total(watch, phase, name) : 0),
                        watch->missed_rank, (uint64_t)(1e9 * watch->patience)};
}

hg_status hg_watch_take_totals(hg_context *context, hg_wait_total *taken) {
    const hg_watch *watch = context->device.watch;
    const size_t bytes = sizeof *taken * (size_t)watch->count;
    HG_TRY(hg_copy_and_wait(context, taken, watch->totals, bytes));
    return hg_zero(context, watch->totals, bytes);
}

hg_status hg_watch_check(hg_context *context) {
    const hg_watch *watch = context->device.watch;
    const int missed = watch ? *(volatile int *)watch->missed_rank : -1;
    if (missed < 0)
        return HG_OK;
    return hg_fail(context, HG_SYSTEM,
                   "rank %d sent no signal for %g s, so it has failed or is stuck. If it is only "
                   "slow, set HALOGRID_PATIENCE to more seconds",
                   missed, watch->patience);
}

void hg_watch_destroy(hg_context *context) {
    if (context->device.watch)
        hg_pool_release(&context->device.watch->pool);
    context->device.watch = NULL;
}
