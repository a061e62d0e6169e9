/* A build without a GPU back end finds no GPU, so none of these kernels is ever called. */
#include "treesearch/kernels/round.h"

hg_round_kernels hg_round_on_gpu(void) {
    return (hg_round_kernels){0};
}
