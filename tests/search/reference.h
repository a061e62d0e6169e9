/* The flow shop by the textbook, sharing no code with treesearch/. */
#ifndef HG_TESTS_SEARCH_REFERENCE_H
#define HG_TESTS_SEARCH_REFERENCE_H

#include "treesearch/flowshop.h"

/* The least makespan, by trying every order. */
int brute_force(const hg_flowshop *shop);

/* The size of the tree with forward branching and the one-machine bound. `limit` is at most the
 * optimum. */
int64_t forward_tree_size(const hg_flowshop *shop, int limit);

#endif
