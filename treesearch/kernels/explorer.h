/* One depth-first explorer: a thread of a GPU or of the CPU, and its record. */
#ifndef HG_TREESEARCH_KERNELS_EXPLORER_H
#define HG_TREESEARCH_KERNELS_EXPLORER_H

#include "treesearch/kernels/flowshop_node.h"
#include "treesearch/kernels/queens_node.h"

/* An explorer's memory: its record, the best order that it found, child bounds and scratch. */
HG_INLINE int hg_explorer_words(const hg_tree *tree) {
    return hg_record_words(tree->items) + 3 * tree->items + tree->scratch_words;
}

HG_SITE hg_strided hg_best_order(const hg_tree *tree, hg_strided explorer) {
    return hg_words_from(explorer, hg_record_words(tree->items));
}

HG_SITE hg_node hg_next_node(const hg_tree *tree, hg_strided explorer) {
    const hg_strided order = hg_best_order(tree, explorer);
    const hg_node node = {HG_AT(explorer, HG_DEPTH), explorer, hg_words_from(order, tree->items),
                          hg_words_from(order, 3 * tree->items)};
    return node;
}

HG_SITE void hg_place(hg_strided record, hg_strided level, int depth, int item, int end,
                      int bound) {
    HG_AT(level, HG_MOVE) = 2 * item + end;
    HG_AT(record, HG_DEPTH) = depth + 1;
    HG_AT(record, HG_NODE_BOUND) = bound;
    hg_toggle(hg_words_from(record, HG_UNPLACED), item);
}

/* Moves to the deepest open sibling, or leaves the record idle. */
HG_SITE void hg_backtrack(hg_strided record, int items, int limit) {
    for (int depth = HG_AT(record, HG_DEPTH) - 1; depth >= 0; depth--) {
        const hg_strided level = hg_level(record, items, depth);
        const int move = HG_AT(level, HG_MOVE);
        hg_toggle(hg_words_from(record, HG_UNPLACED), hg_move_item(move));
        if (!hg_level_is_open(level, limit))
            continue;
        hg_cursor siblings = hg_cursor_on(hg_words_from(level, HG_SIBLINGS));
        const int item = hg_next_item(&siblings);
        HG_AT(siblings.set, siblings.word) = (int32_t)siblings.rest;
        HG_AT(level, HG_SIBLING_COUNT)--;
        hg_place(record, level, depth, item, hg_move_end(move), HG_AT(level, HG_SIBLING_BOUND));
        return;
    }
    HG_AT(record, HG_IS_BUSY) = 0;
}

/* Moves to the child with the least bound, and notes the other survivors. Returns their number,
 * that child included. */
HG_SITE int hg_descend(const hg_tree *tree, hg_node node, int end, int limit) {
    const hg_strided level = hg_level(node.record, tree->items, node.depth);
    const hg_strided bounds = hg_child_bounds(tree, node, end);
    int child = 0;
    int survivors = 0;
    int best_item = 0;
    int least = HG_NO_BOUND;
    int second_least = HG_NO_BOUND;
    for (int word = 0; word < hg_set_words(tree->items); word++) {
        uint32_t surviving = 0;
        for (uint32_t rest = HG_AT(node.record, HG_UNPLACED + word); rest; rest &= rest - 1) {
            const int bit = hg_lowest_bit(rest);
            const int bound = HG_AT(bounds, child++);
            surviving |= (uint32_t)(bound < limit) << bit;
            survivors += bound < limit;
            second_least = HG_MIN(second_least, HG_MAX(least, bound));
            best_item = bound < least ? word * HG_SET_BITS + bit : best_item;
            least = HG_MIN(least, bound);
        }
        HG_AT(level, HG_SIBLINGS + word) = (int32_t)surviving;
    }
    if (survivors > 0) {
        hg_toggle(hg_words_from(level, HG_SIBLINGS), best_item);
        HG_AT(level, HG_SIBLING_COUNT) = survivors - 1;
        HG_AT(level, HG_SIBLING_BOUND) = second_least;
        hg_place(node.record, level, node.depth, best_item, end, least);
    }
    return survivors;
}

HG_SITE void hg_keep_leaf(const hg_tree *tree, hg_node parent) {
    const hg_strided order = hg_best_order(tree, parent.record);
    int front = 0;
    int back = tree->items - 1;
    for (int depth = 0; depth < parent.depth; depth++) {
        const int move = hg_move_at(tree, parent, depth);
        HG_AT(order, hg_move_end(move) == HG_FRONT ? front++ : back--) = hg_move_item(move);
    }
    hg_cursor unplaced = hg_unplaced(parent);
    HG_AT(order, front) = hg_next_item(&unplaced);
}

/* Expands a busy explorer's node, and moves on. Returns the cost of a solution below `limit`, which
 * is then its best order, or HG_NO_BOUND. `variant` is the tree's, as a constant. */
HG_SITE int hg_explorer_step(const hg_tree *tree, int variant, hg_strided explorer, int limit,
                             hg_tally *tally) {
    const hg_node node = hg_next_node(tree, explorer);
    const int end = variant == HG_QUEENS ? hg_queens_expand(tree, node, tally)
                                         : hg_flowshop_expand(tree, variant, node, limit);
    int cost = HG_NO_BOUND;
    int survivors = 0;
    if (end != HG_SETTLED && node.depth + 1 < tree->items) {
        survivors = hg_descend(tree, node, end, limit);
    } else if (end != HG_SETTLED && HG_AT(hg_child_bounds(tree, node, end), 0) < limit) {
        cost = HG_AT(hg_child_bounds(tree, node, end), 0);
        hg_keep_leaf(tree, node);
    }
    tally->nodes += survivors;
    if (survivors == 0)
        hg_backtrack(explorer, tree->items, limit);
    return cost;
}

/* Moves every other sibling on the donor's level `depth`, which has some, into an idle record. */
HG_SITE void hg_split_record(hg_strided donor, hg_strided thief, int items, int depth) {
    const hg_strided unplaced = hg_words_from(thief, HG_UNPLACED);
    for (int word = 0; word < hg_set_words(items); word++)
        HG_AT(unplaced, word) = HG_AT(donor, HG_UNPLACED + word);
    for (int below = HG_AT(donor, HG_DEPTH) - 1; below > depth; below--)
        hg_toggle(unplaced, hg_move_item(HG_AT(hg_level(donor, items, below), HG_MOVE)));
    for (int above = 0; above <= depth; above++) {
        const hg_strided level = hg_level(thief, items, above);
        HG_AT(level, HG_MOVE) = HG_AT(hg_level(donor, items, above), HG_MOVE);
        HG_AT(level, HG_SIBLING_COUNT) = 0;
    }

    const hg_strided from = hg_level(donor, items, depth);
    const hg_strided to = hg_level(thief, items, depth);
    int seen = 0;
    for (int word = HG_SIBLINGS; word < HG_SIBLINGS + hg_set_words(items); word++) {
        uint32_t taken = 0;
        for (uint32_t rest = HG_AT(from, word); rest; rest &= rest - 1)
            taken |= seen++ % 2 == 0 ? rest & (0 - rest) : 0;
        HG_AT(to, word) = (int32_t)taken;
        HG_AT(from, word) ^= (int32_t)taken;
    }
    HG_AT(from, HG_SIBLING_COUNT) = seen / 2;
    HG_AT(to, HG_SIBLING_COUNT) = seen - seen / 2;
    HG_AT(to, HG_SIBLING_BOUND) = HG_AT(from, HG_SIBLING_BOUND);
    HG_AT(thief, HG_IS_BUSY) = 1;
    HG_AT(thief, HG_DEPTH) = depth + 1;
    hg_backtrack(thief, items, HG_NO_BOUND);
}

#endif
