/* N-Queens: count the ways to put n queens on an n x n board so that none attacks another. */
#ifndef HG_TREESEARCH_QUEENS_H
#define HG_TREESEARCH_QUEENS_H

#include "treesearch/tree.h"

/* For n from 1 to HG_MAX_QUEENS. A search of it with the limit HG_NO_BOUND counts `solutions`. */
static inline hg_tree hg_queens_tree(int n) {
    return (hg_tree){.variant = HG_QUEENS, .items = n};
}

#endif
