/* The two-machine bound (Lageweg, Lenstra and Rinnooy Kan, 1978), for all children at once.
 *
 * In Johnson's order, a pair of machines needs the longest of the paths that change machine at some
 * job k. Taking out job j shortens the paths with k before j by j's second time, and those with k
 * after j by its first. So a running maximum in each direction serves every child, and a pair
 * costs O(jobs) for a node, not for each child. */
#ifndef HG_TREESEARCH_KERNELS_TWO_MACHINE_H
#define HG_TREESEARCH_KERNELS_TWO_MACHINE_H

#include "treesearch/kernels/node.h"

enum { HG_PLACED = INT32_MAX };

/* The node's scratch. */
typedef struct {
    hg_strided busy;      /* [end][machine]: the time that the prefix or suffix takes */
    hg_strided remaining; /* [machine]: the work of the unplaced jobs */
    hg_strided done;      /* [child]: when its job leaves the near machine */
    hg_strided rest;      /* [job]: the most that any pair needs after that, or HG_PLACED */
} hg_pair_scratch;

HG_INLINE int hg_pair_scratch_words(int jobs, int variant) {
    return 3 * variant + 2 * jobs;
}

HG_SITE hg_pair_scratch hg_pair_scratch_of(const hg_tree *tree, hg_node node) {
    const hg_pair_scratch scratch = {node.scratch, hg_words_from(node.scratch, 2 * tree->variant),
                                     hg_words_from(node.scratch, 3 * tree->variant),
                                     hg_words_from(node.scratch, 3 * tree->variant + tree->items)};
    return scratch;
}

/* One direction through Johnson's order. `path` starts as the one that avoids the machine on which
 * this direction begins. */
HG_SITE void hg_sweep_pair(const hg_johnson_entry *order, int jobs, bool reversed, int path,
                           hg_strided rest) {
    int longest = 0;
#if HG_GPU_COMPILER
#pragma unroll 4
#endif
    for (int i = 0; i < jobs; i++) {
        const hg_johnson_entry entry = order[reversed ? jobs - 1 - i : i];
        const int joins = reversed ? entry.second : entry.first;
        const int leaves = reversed ? entry.first : entry.second;
        const int known = HG_AT(rest, entry.job);
        if (longest - leaves > known)
            HG_AT(rest, entry.job) = longest - leaves;
        const int counts = -(known != HG_PLACED); /* a mask, since a branch is unpredictable */
        const int through = (path + joins + entry.lag) & counts;
        longest = HG_MAX(longest, through);
        path += (joins - leaves) & counts;
    }
}

/* Raises the one-machine bounds of the children at `end`. Machines are counted from that end. */
HG_SITE void hg_raise_to_two_machines(const hg_tree *tree, hg_node node, int end, int limit) {
    const hg_flowshop_tables *shop = &tree->flowshop;
    const int jobs = tree->items;
    const int last = shop->machines - 1;
    const hg_pair_scratch scratch = hg_pair_scratch_of(tree, node);
    const hg_strided bounds = hg_child_bounds(tree, node, end);
    for (int job = 0; job < jobs; job++)
        HG_AT(scratch.rest, job) = HG_PLACED;

    for (int step = 0; step < last; step++) {
        const int near = end == HG_FRONT ? step : last - step;
        const int ready = HG_AT(scratch.busy, end * tree->variant + near);
        bool any_survives = false;
        hg_cursor unplaced = hg_unplaced(node);
        for (int child = 0; child < jobs - node.depth; child++) {
            const int job = hg_next_item(&unplaced);
            const int arrives = step == 0 ? 0 : HG_AT(scratch.done, child);
            HG_AT(scratch.done, child) =
                HG_MAX(arrives, ready) + shop->times[job * hg_row_words(tree->variant) + near];
            const bool survives = HG_AT(bounds, child) < limit;
            HG_AT(scratch.rest, job) = survives ? 0 : HG_PLACED - 1; /* which nothing raises */
            any_survives |= survives;
        }
        if (!any_survives)
            return;

        for (int far_step = step + 1; far_step <= last; far_step++) {
            const int far = end == HG_FRONT ? far_step : last - far_step;
            const int first = HG_MIN(near, far);
            const int second = HG_MAX(near, far);
            const int beyond = HG_AT(scratch.busy, (1 - end) * tree->variant + far);
            const hg_johnson_entry *order = shop->johnson + hg_machine_pair(first, second) * jobs;
            hg_sweep_pair(order, jobs, false, beyond + HG_AT(scratch.remaining, second),
                          scratch.rest);
            hg_sweep_pair(order, jobs, true, beyond + HG_AT(scratch.remaining, first),
                          scratch.rest);
        }

        unplaced = hg_unplaced(node);
        for (int child = 0; child < jobs - node.depth; child++) {
            const int rest = HG_AT(scratch.rest, hg_next_item(&unplaced));
            const int bound = HG_AT(bounds, child);
            if (bound < limit)
                HG_AT(bounds, child) = HG_MAX(bound, HG_AT(scratch.done, child) + rest);
        }
    }
}

#endif
