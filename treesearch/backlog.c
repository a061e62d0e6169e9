#include "treesearch/backlog.h"

#include <stdlib.h>
#include <string.h>

static hg_status grow(hg_context *context, hg_backlog *backlog) {
    const size_t capacity = 2 * (size_t)backlog->capacity + 16;
    int32_t *records =
        realloc(backlog->records, capacity * hg_record_words(backlog->items) * sizeof *records);
    backlog->records = records ? records : backlog->records;
    int *bounds = realloc(backlog->bounds, capacity * sizeof *bounds);
    backlog->bounds = bounds ? bounds : backlog->bounds;
    if (!records || !bounds)
        return hg_fail(context, HG_SYSTEM, "out of host memory for %zu open subtrees", capacity);
    backlog->capacity = (int)capacity;
    return HG_OK;
}

/* Walks down the path from the root, with the items that are left. */
bool hg_record_is_valid(int32_t *record, int items) {
    const int words = hg_set_words(items);
    if (record[HG_IS_BUSY] != 1 || record[HG_DEPTH] < 0 || record[HG_DEPTH] >= items)
        return false;
    int32_t left[HG_CEIL_DIV(HG_MAX_ITEMS, HG_SET_BITS)] = {0};
    for (int item = 0; item < items; item++)
        hg_toggle((hg_strided){left, 1}, item);
    for (int depth = 0; depth < record[HG_DEPTH]; depth++) {
        const int32_t *level = record + hg_level_start(items, depth);
        const uint32_t item = (uint32_t)level[HG_MOVE] / 2;
        if (item >= (uint32_t)items ||
            !((uint32_t)left[item / HG_SET_BITS] >> item % HG_SET_BITS & 1))
            return false;
        hg_toggle((hg_strided){left, 1}, (int)item);
        int siblings = 0;
        for (int word = 0; word < words && level[HG_SIBLING_COUNT] != 0; word++) {
            if (level[HG_SIBLINGS + word] & ~left[word])
                return false;
            siblings += __builtin_popcount((uint32_t)level[HG_SIBLINGS + word]);
        }
        if (siblings != level[HG_SIBLING_COUNT])
            return false;
    }
    return memcmp(left, record + HG_UNPLACED, words * sizeof *left) == 0;
}

hg_status hg_backlog_push(hg_context *context, hg_backlog *backlog, int32_t *records, int count) {
    const size_t words = hg_record_words(backlog->items);
    for (int i = 0; i < count; i++) {
        const hg_strided record = {records + i * words, 1};
        if (!HG_AT(record, HG_IS_BUSY))
            continue;
        if (backlog->count == backlog->capacity)
            HG_TRY(grow(context, backlog));
        int shallowest = 0;
        const int bound = hg_record_bound(record, backlog->items, HG_NO_BOUND, &shallowest);
        backlog->bounds[backlog->count] = HG_MIN(bound, hg_backlog_bound(backlog));
        memcpy(backlog->records + backlog->count * words, record.words, words * sizeof *records);
        backlog->count++;
    }
    return HG_OK;
}

int32_t *hg_backlog_pop(hg_backlog *backlog, int count) {
    backlog->count -= count;
    return count ? backlog->records + (size_t)backlog->count * hg_record_words(backlog->items)
                 : NULL;
}

int hg_backlog_bound(const hg_backlog *backlog) {
    return backlog->count ? backlog->bounds[backlog->count - 1] : HG_NO_BOUND;
}

void hg_backlog_destroy(hg_backlog *backlog) {
    free(backlog->records);
    free(backlog->bounds);
    *backlog = (hg_backlog){.items = backlog->items};
}
