/* One explorer for each OpenMP thread. */
#include "core/timers.h"
#include "treesearch/kernels/round_site.h"

#include <omp.h>

static const double ROUND_SECONDS = 5e-4;
enum { STEPS_PER_LOOK_AT_CLOCK = 8 };

static hg_status count_explorers(hg_context *context, int variant, int *explorers) {
    (void)context;
    (void)variant;
    *explorers = omp_get_max_threads();
    return HG_OK;
}

HG_SITE hg_tally explore_as(const hg_team_data *shared, int variant, int index, int patience) {
    const hg_team_data team = *shared; /* which the stores to the explorer cannot then alias */
    const double deadline = hg_now() + ROUND_SECONDS;
    hg_tally tally = {0, 0};
    for (int step = 1; hg_advance(&team, variant, index, patience, &tally); step++)
        if (step % STEPS_PER_LOOK_AT_CLOCK == 0 && hg_now() > deadline)
            break;
    return tally;
}

static hg_tally explore_one(const hg_team_data *team, int index, int patience) {
#define EXPLORE_IF(constant)                                                                       \
    if (team->tree.variant == (constant))                                                          \
        return explore_as(team, constant, index, patience);
    if (HG_AT(hg_explorer(team, index), HG_IS_BUSY)) {
        HG_FOR_EACH_VARIANT(EXPLORE_IF)
    }
    return (hg_tally){0, 0};
}

static hg_status explore(hg_context *context, const hg_team_data *team, int patience) {
    (void)context;
#pragma omp parallel for schedule(static, 1)
    for (int index = 0; index < team->explorers; index++) {
        const hg_tally tally = explore_one(team, index, patience);
        hg_keep_ticket(team, index, hg_enlist(team, index, tally, team->census));
    }
    return HG_OK;
}

static hg_status share(hg_context *context, const hg_team_data *team, hg_sharing sharing) {
    (void)context;
    for (int index = 0; index < team->explorers; index++)
        hg_donate(team, index, sharing);
    return HG_OK;
}

static hg_status transfer(hg_context *context, const hg_team_data *team, hg_transfer runs) {
    (void)context;
    for (int run = 0; run < runs.count; run++)
        hg_transfer_run(team, run, runs);
    return HG_OK;
}

hg_round_kernels hg_round_on_cpu(void) {
    return (hg_round_kernels){HG_TILE, count_explorers, explore, share, transfer};
}
