/* The permutation flow shop as a problem of the engine. `machines` is the variant, a constant, so
 * that the arrays live in registers. They are rebuilt from the path for every node, which keeps
 * records small and the threads of a GPU in step. */
#ifndef HG_TREESEARCH_KERNELS_FLOWSHOP_NODE_H
#define HG_TREESEARCH_KERNELS_FLOWSHOP_NODE_H

#include "treesearch/kernels/two_machine.h"

typedef struct {
    int32_t on[HG_MAX_MACHINES];
} hg_machine_row;

HG_SITE void hg_load_row(const int32_t *table, int index, int machines, hg_machine_row *row) {
    typedef struct __attribute__((aligned(16), may_alias)) {
        int32_t on[4];
    } quad;
    const quad *quads = (const quad *)(table + index * hg_row_words(machines));
    HG_UNROLL
    for (int k = 0; k < machines; k += 4) {
        const quad four = quads[k / 4];
        HG_UNROLL
        for (int i = 0; i < 4; i++)
            row->on[k + i] = four.on[i];
    }
}

/* Adds a job to the prefix, or to the suffix, for which time and the machines run backwards. */
HG_SITE void hg_append_job(hg_machine_row *busy, const hg_machine_row *times, int machines,
                           int end) {
    int done = 0;
    HG_UNROLL
    for (int step = 0; step < machines; step++) {
        const int k = end == HG_FRONT ? step : machines - 1 - step;
        done = HG_MAX(done, busy->on[k]) + times->on[k];
        busy->on[k] = done;
    }
}

/* The one-machine bound of a child: on some machine its job starts, and all the rest follows. */
HG_SITE int hg_one_machine_bound(const hg_machine_row *busy, const hg_machine_row *rest,
                                 const hg_machine_row *times, int machines, int end) {
    int done = 0;
    int bound = 0;
    HG_UNROLL
    for (int step = 0; step < machines; step++) {
        const int k = end == HG_FRONT ? step : machines - 1 - step;
        const int start = HG_MAX(done, busy->on[k]);
        bound = HG_MAX(bound, start + rest->on[k]);
        done = start + times->on[k];
    }
    return bound;
}

/* Estimates the work below the children at one end, by the room between bound and limit. */
HG_SITE int64_t hg_room_below(hg_strided bounds, int children, int limit) {
    int64_t room = 0;
    for (int child = 0; child < children; child++)
        room += HG_MAX(limit - HG_AT(bounds, child), 0);
    return room;
}

HG_SITE int hg_flowshop_expand(const hg_tree *tree, int machines, hg_node node, int limit) {
    const hg_flowshop_tables *shop = &tree->flowshop;
    hg_machine_row front, back, remaining, times;
    hg_load_row(shop->empty, 0, machines, &front);
    hg_load_row(shop->empty, 1, machines, &back);
    hg_load_row(shop->empty, 2, machines, &remaining);
    for (int depth = 0; depth < node.depth; depth++) {
        const int move = hg_move_at(tree, node, depth);
        hg_load_row(shop->times, hg_move_item(move), machines, &times);
        HG_UNROLL
        for (int k = 0; k < machines; k++)
            remaining.on[k] -= times.on[k];
        if (hg_move_end(move) == HG_FRONT)
            hg_append_job(&front, &times, machines, HG_FRONT);
        else
            hg_append_job(&back, &times, machines, HG_BACK);
    }
    if (shop->johnson) {
        const hg_pair_scratch scratch = hg_pair_scratch_of(tree, node);
        HG_UNROLL
        for (int k = 0; k < machines; k++) {
            HG_AT(scratch.busy, k) = front.on[k];
            HG_AT(scratch.busy, machines + k) = back.on[k];
            HG_AT(scratch.remaining, k) = remaining.on[k];
        }
    }

    hg_machine_row after_front, before_back;
    HG_UNROLL
    for (int k = 0; k < machines; k++) {
        after_front.on[k] = remaining.on[k] + back.on[k];
        before_back.on[k] = remaining.on[k] + front.on[k];
    }
    const int children = tree->items - node.depth;
    const hg_strided front_bounds = hg_child_bounds(tree, node, HG_FRONT);
    const hg_strided back_bounds = hg_child_bounds(tree, node, HG_BACK);
    hg_cursor unplaced = hg_unplaced(node);
    for (int child = 0; child < children; child++) {
        hg_load_row(shop->times, hg_next_item(&unplaced), machines, &times);
        HG_AT(front_bounds, child) =
            hg_one_machine_bound(&front, &after_front, &times, machines, HG_FRONT);
        if (shop->both_ends)
            HG_AT(back_bounds, child) =
                hg_one_machine_bound(&back, &before_back, &times, machines, HG_BACK);
    }

    const int last_end = shop->both_ends ? HG_BACK : HG_FRONT;
    for (int end = HG_FRONT; shop->johnson && end <= last_end; end++)
        hg_raise_to_two_machines(tree, node, end, limit);
    if (!shop->both_ends)
        return HG_FRONT;
    const int64_t front_room = hg_room_below(front_bounds, children, limit);
    return hg_room_below(back_bounds, children, limit) < front_room ? HG_BACK : HG_FRONT;
}

#endif
