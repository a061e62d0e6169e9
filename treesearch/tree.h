/* A tree whose leaves are the permutations of some items, and the problem that bounds its nodes.
 * A node has placed a prefix and a suffix; its children each place one more item, at one end. */
#ifndef HG_TREESEARCH_TREE_H
#define HG_TREESEARCH_TREE_H

#include "core/portable.h"

enum { HG_MAX_ITEMS = 1000, HG_MAX_MACHINES = 60, HG_MAX_QUEENS = 32 };
enum { HG_NO_BOUND = INT32_MAX };
enum { HG_FRONT, HG_BACK };

/* The kernels are compiled for each variant: N-Queens, or a flow shop padded to so many machines.
 */
enum { HG_QUEENS = 0 };
#define HG_FOR_EACH_VARIANT(X) X(HG_QUEENS) X(5) X(10) X(20) X(40) X(HG_MAX_MACHINES)

/* A job's times on two machines, and on those between them. */
typedef struct __attribute__((aligned(16))) {
    int32_t job, first, second, lag;
} hg_johnson_entry;

/* In device memory. Rows are hg_row_words long, and padding machines take no time. */
typedef struct {
    int machines;
    bool both_ends;
    const int32_t *times;            /* a row for each job */
    const int32_t *empty;            /* rows of the least heads, least tails and total times */
    const hg_johnson_entry *johnson; /* [pair][job], or NULL for the one-machine bound */
} hg_flowshop_tables;

typedef struct {
    int variant, items;
    int scratch_words; /* that the problem needs in each explorer */
    hg_flowshop_tables flowshop;
} hg_tree;

/* Whole 16-byte loads. */
HG_INLINE int hg_row_words(int variant) {
    return HG_CEIL_DIV(variant, 4) * 4;
}

/* The number of the pair of machines first < second. */
HG_INLINE int hg_machine_pair(int first, int second) {
    return second * (second - 1) / 2 + first;
}

#endif
