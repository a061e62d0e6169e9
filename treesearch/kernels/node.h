/* What the engine and a problem see of each other. A problem is one function,
 *
 *     int expand(const hg_tree *tree, hg_node node, int limit, hg_tally *tally)
 *
 * which picks the end to branch at and returns it, after it has written to hg_child_bounds a lower
 * bound for each unplaced item, in rising order of items. The bound of a leaf is its cost, and a
 * child with a bound of `limit` or more is pruned. Or it settles the whole subtree, adds that to
 * `tally`, and returns HG_SETTLED. */
#ifndef HG_TREESEARCH_KERNELS_NODE_H
#define HG_TREESEARCH_KERNELS_NODE_H

#include "treesearch/record.h"

enum { HG_SETTLED = -1 };

typedef struct {
    int depth;
    hg_strided record;
    hg_strided bounds;  /* [end][child] */
    hg_strided scratch; /* the problem's own */
} hg_node;

typedef struct {
    unsigned long long nodes, solutions;
} hg_tally;

HG_SITE hg_strided hg_child_bounds(const hg_tree *tree, hg_node node, int end) {
    return hg_words_from(node.bounds, end * tree->items);
}

HG_SITE int hg_move_at(const hg_tree *tree, hg_node node, int depth) {
    return HG_AT(hg_level(node.record, tree->items, depth), HG_MOVE);
}

HG_SITE int hg_move_item(int move) {
    return move >> 1;
}

HG_SITE int hg_move_end(int move) {
    return move & 1;
}

HG_SITE int hg_lowest_bit(uint32_t bits) {
#if HG_GPU_COMPILER
    return __ffs((int)bits) - 1;
#else
    return __builtin_ctz(bits);
#endif
}

/* Walks through a set in rising order. */
typedef struct {
    hg_strided set;
    int word;
    uint32_t rest;
} hg_cursor;

HG_SITE hg_cursor hg_cursor_on(hg_strided set) {
    const hg_cursor cursor = {set, 0, (uint32_t)HG_AT(set, 0)};
    return cursor;
}

HG_SITE hg_cursor hg_unplaced(hg_node node) {
    return hg_cursor_on(hg_words_from(node.record, HG_UNPLACED));
}

/* The caller knows that there is one more. */
HG_SITE int hg_next_item(hg_cursor *cursor) {
    while (cursor->rest == 0)
        cursor->rest = (uint32_t)HG_AT(cursor->set, ++cursor->word);
    const int bit = hg_lowest_bit(cursor->rest);
    cursor->rest &= cursor->rest - 1;
    return cursor->word * HG_SET_BITS + bit;
}

#endif
