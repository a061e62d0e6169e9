#include "core/work.h"

#include "core/timers_private.h"

#include <string.h>

static bool is_same_kind(const hg_work *a, const hg_work *b) {
    return a->phase == b->phase && a->level == b->level && a->bits == b->bits &&
           a->columns == b->columns && strcmp(a->name, b->name) == 0;
}

/* The lists are several times as long as any job needs. */
static void add_to_list(hg_work *list, int *count, int room, const hg_work *work) {
    for (int i = *count - 1; i >= 0; i--) {
        if (is_same_kind(&list[i], work)) {
            list[i].flops += work->flops;
            list[i].bytes += work->bytes;
            list[i].messages += work->messages;
            list[i].calls += work->calls;
            return;
        }
    }
    if (*count < room)
        list[(*count)++] = *work;
}

void hg_count_work(hg_context *context, hg_work work) {
    struct hg_timers *timers = context->timers;
    hg_work_recording *recording = context->recording;
    if (recording) {
        add_to_list(recording->kinds, &recording->count, HG_MAX_RECORDED_KINDS, &work);
    } else if (timers && timers->depth > 0) {
        int outermost = timers->depth - 1;
        while (outermost > 0 && !timers->open[outermost].is_aside)
            outermost--;
        work.phase = timers->open[outermost].timer->path;
        add_to_list(timers->work, &timers->work_count, HG_MAX_WORK_KINDS, &work);
    }
}

void hg_count_recording(hg_context *context, const hg_work_recording *recording) {
    for (int i = 0; i < recording->count; i++)
        hg_count_work(context, recording->kinds[i]);
}

const hg_work *hg_counted_work(const hg_context *context, int *count) {
    *count = context->timers ? context->timers->work_count : 0;
    return context->timers ? context->timers->work : NULL;
}
