/* The kernels of a team of explorers, as each device provides them. A round explores until enough
 * explorers have run dry or its time is up, and ends with a census, from which work is shared. */
#ifndef HG_TREESEARCH_KERNELS_ROUND_H
#define HG_TREESEARCH_KERNELS_ROUND_H

#include "core/context.h"
#include "treesearch/tree.h"

HG_BEGIN_C

/* A busy explorer's group is its shallowest open level, which makes it a donor, or else this. */
enum { HG_GROUP_NO_SPARE = HG_MAX_ITEMS, HG_GROUP_IDLE, HG_GROUPS };

typedef struct {
    unsigned long long best; /* cost << 32 | explorer, which an atomic minimum keeps together */
    unsigned long long nodes, solutions;
    int lower_bound;
    int ran_dry;
    int members[HG_GROUPS];
} hg_census;

/* An explorer's group, and its number in it. */
typedef struct {
    int group, number;
} hg_ticket;

/* Pointers are to device memory. */
typedef struct {
    hg_tree tree;
    int explorers, explorer_words;
    int32_t *memory; /* [tile][word][explorer of the tile] */
    hg_census *census;
    hg_ticket *tickets;
    int *idle;        /* the explorers of HG_GROUP_IDLE */
    int32_t *staging; /* dense records, on their way from or to the host */
} hg_team_data;

/* The shallowest `exports` donors each split off a record into the staging area. The others serve
 * the first `thieves` idle explorers. */
typedef struct {
    int donors, exports, thieves;
} hg_sharing;

/* Copies `count` runs of `words` words between explorers and the staging area: from it to the idle
 * explorers from number `first` on, or to it from the explorers from `first` on. */
typedef struct {
    bool to_idle;
    int first, count, first_word, words;
} hg_transfer;

/* Each queues work on the context's stream. */
typedef struct {
    int tile; /* explorers whose words are interleaved; a team has whole tiles */
    hg_status (*count_explorers)(hg_context *context, int variant, int *explorers);
    /* Every busy explorer takes a step, and more until `patience` explorers have run dry. */
    hg_status (*explore)(hg_context *context, const hg_team_data *team, int patience);
    hg_status (*share)(hg_context *context, const hg_team_data *team, hg_sharing sharing);
    hg_status (*transfer)(hg_context *context, const hg_team_data *team, hg_transfer transfer);
} hg_round_kernels;

hg_round_kernels hg_round_on_cpu(void);
hg_round_kernels hg_round_on_gpu(void);

HG_END_C

#endif
