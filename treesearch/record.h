/* A piece of work: the path to the node that is expanded next, and the siblings that remain on each
 * level of that path. It has one layout, of a fixed size, in explorers, backlogs, messages and
 * checkpoints. A zeroed record holds no work. */
#ifndef HG_TREESEARCH_RECORD_H
#define HG_TREESEARCH_RECORD_H

#include "treesearch/tree.h"

/* Changes with the layout, and with the meaning of a path. */
enum { HG_RECORD_VERSION = 1 };

/* The words of a record. The set of unplaced items ends them, and the levels follow. */
enum { HG_IS_BUSY, HG_DEPTH, HG_NODE_BOUND, HG_UNPLACED };

/* The words of a level: 2 * item + end; how many siblings remain, a bound on all, and their set. */
enum { HG_MOVE, HG_SIBLING_COUNT, HG_SIBLING_BOUND, HG_SIBLINGS };

enum { HG_SET_BITS = 32 };

/* Words with a stride, so that a GPU can interleave those of neighbouring threads. */
typedef struct {
    int32_t *words;
    int stride;
} hg_strided;

#define HG_AT(view, index) ((view).words[(index) * (view).stride])

HG_INLINE hg_strided hg_words_from(hg_strided view, int index) {
    const hg_strided rest = {&HG_AT(view, index), view.stride};
    return rest;
}

HG_INLINE int hg_set_words(int items) {
    return HG_CEIL_DIV(items, HG_SET_BITS);
}

HG_INLINE int hg_level_start(int items, int depth) {
    return HG_UNPLACED + hg_set_words(items) + depth * (HG_SIBLINGS + hg_set_words(items));
}

HG_INLINE int hg_record_words(int items) {
    return hg_level_start(items, items - 1);
}

HG_INLINE hg_strided hg_level(hg_strided record, int items, int depth) {
    return hg_words_from(record, hg_level_start(items, depth));
}

HG_INLINE void hg_toggle(hg_strided set, int item) {
    HG_AT(set, (unsigned)item / HG_SET_BITS) ^= (int32_t)(1U << (unsigned)item % HG_SET_BITS);
}

/* Whether a level has siblings that may hold a solution below `limit`. */
HG_INLINE bool hg_level_is_open(hg_strided level, int limit) {
    return HG_AT(level, HG_SIBLING_COUNT) > 0 && HG_AT(level, HG_SIBLING_BOUND) < limit;
}

/* A lower bound on a busy record's solutions below `limit`. `*shallowest` is the first open level,
 * or -1. */
HG_INLINE int hg_record_bound(hg_strided record, int items, int limit, int *shallowest) {
    int bound = HG_AT(record, HG_NODE_BOUND);
    *shallowest = -1;
    for (int depth = HG_AT(record, HG_DEPTH) - 1; depth >= 0; depth--) {
        const hg_strided level = hg_level(record, items, depth);
        if (hg_level_is_open(level, limit)) {
            bound = HG_MIN(bound, HG_AT(level, HG_SIBLING_BOUND));
            *shallowest = depth;
        }
    }
    return bound;
}

/* The whole tree. */
HG_INLINE void hg_record_root(hg_strided record, int items) {
    for (int i = 0; i < hg_record_words(items); i++)
        HG_AT(record, i) = 0;
    HG_AT(record, HG_IS_BUSY) = 1;
    for (int item = 0; item < items; item++)
        hg_toggle(hg_words_from(record, HG_UNPLACED), item);
}

#endif
