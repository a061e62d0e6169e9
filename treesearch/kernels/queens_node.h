/* N-Queens as a problem of the engine: item i of a permutation is the column of row i's queen. */
#ifndef HG_TREESEARCH_KERNELS_QUEENS_NODE_H
#define HG_TREESEARCH_KERNELS_QUEENS_NODE_H

#include "treesearch/kernels/node.h"

/* Subtrees of so few rows are too small to be worth sharing, and a plain loop counts them. */
enum { HG_SETTLED_ROWS = 10 };

/* Sets of columns in the next row: empty ones, those that a diagonal attacks, and those to try. */
typedef struct __attribute__((aligned(16))) {
    uint32_t empty, rising, falling, untried;
} hg_board;

HG_SITE hg_board hg_with_queen(hg_board board, uint32_t column) {
    hg_board next = {board.empty ^ column, (board.rising | column) << 1,
                     (board.falling | column) >> 1, 0};
    next.untried = next.empty & ~(next.rising | next.falling);
    return next;
}

HG_SITE void hg_count_queens(hg_board board, int weight, hg_tally *tally) {
    hg_board stack[HG_SETTLED_ROWS];
    int height = 0;
    uint32_t nodes = 0;
    uint32_t solutions = 0;
    while (board.untried) {
        const uint32_t column = board.untried & (0 - board.untried);
        const hg_board next = hg_with_queen(board, column);
        board.untried ^= column;
        nodes++;
        solutions += next.empty == 0;
        if (next.untried) {
            if (board.untried)
                stack[height++] = board;
            board = next;
        } else if (!board.untried && height > 0) {
            board = stack[--height];
        }
    }
    tally->nodes += nodes;
    tally->solutions += (unsigned long long)weight * solutions;
}

/* The first queen stays in the left half, and a solution counts for its mirror image too. */
HG_SITE int hg_queens_expand(const hg_tree *tree, hg_node node, hg_tally *tally) {
    const int n = tree->items;
    const uint32_t all = UINT32_MAX >> (HG_MAX_QUEENS - n);
    hg_board board = {all, 0, 0, all};
    for (int row = 0; row < node.depth; row++)
        board = hg_with_queen(board, 1U << hg_move_item(hg_move_at(tree, node, row)));

    if (n - node.depth <= HG_SETTLED_ROWS) {
        const bool mirrored = node.depth > 0 && hg_move_item(hg_move_at(tree, node, 0)) < n / 2;
        hg_count_queens(board, mirrored ? 2 : 1, tally);
        return HG_SETTLED;
    }
    const uint32_t allowed = node.depth == 0 ? all >> n / 2 : board.untried;
    hg_cursor columns = hg_unplaced(node);
    for (int child = 0; child < n - node.depth; child++)
        HG_AT(hg_child_bounds(tree, node, HG_FRONT), child) =
            allowed >> hg_next_item(&columns) & 1 ? 0 : HG_NO_BOUND;
    return HG_FRONT;
}

#endif
