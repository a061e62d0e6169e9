#include "comm/grid.h"

#include <math.h>
#include <string.h>

static const char AXIS_NAMES[] = "xyzt";

static bool splits(int extent, int parts) {
    return parts >= 1 && extent % parts == 0 && (parts == 1 || extent / parts >= 2);
}

/* Halo sites per site, with a penalty where the local extent rules out the usual block of 4. */
static double grid_cost(const int global[4], const int ranks[4]) {
    double cost = 0;
    for (int axis = 0; axis < 4; axis++) {
        if (ranks[axis] == 1)
            continue;
        const int local = global[axis] / ranks[axis];
        const double awkwardness = local % 4 == 0 ? 1 : local % 2 == 0 ? 1.5 : 2;
        /* Among equals, later axes win: their faces are contiguous, and t needs no FFT. */
        cost += awkwardness / local * (1 + 1e-3 * (3 - axis));
    }
    return cost;
}

static bool choose_grid(const int global[4], int rank_count, int best[4]) {
    double least = INFINITY;
    for (int x = 1; x <= HG_MIN(global[0], rank_count); x++) {
        if (rank_count % x != 0 || !splits(global[0], x))
            continue;
        for (int y = 1; y <= HG_MIN(global[1], rank_count / x); y++) {
            if (rank_count / x % y != 0 || !splits(global[1], y))
                continue;
            const int rest = rank_count / x / y;
            for (int z = 1; z <= HG_MIN(global[2], rest); z++) {
                const int ranks[4] = {x, y, z, rest / z};
                if (rest % z != 0 || !splits(global[2], z) || !splits(global[3], ranks[3]) ||
                    grid_cost(global, ranks) >= least)
                    continue;
                least = grid_cost(global, ranks);
                memcpy(best, ranks, sizeof ranks);
            }
        }
    }
    return isfinite(least);
}

/* The rank counts nearest to `wanted`, below and above, that have a grid. */
static void find_nearest(const int global[4], int64_t wanted, int64_t nearest[2]) {
    enum { MAX_DIVISORS = 48 }; /* of a number up to 4096 */
    int parts[4][MAX_DIVISORS] = {{0}};
    int counts[4] = {0};
    for (int axis = 0; axis < 4; axis++)
        for (int count = 1; count < global[axis]; count++)
            if (splits(global[axis], count))
                parts[axis][counts[axis]++] = count;
    for (int choice = 0; choice < hg_volume(counts); choice++) {
        int64_t ranks = 1;
        for (int axis = 0, rest = choice; axis < 4; rest /= counts[axis++])
            ranks *= parts[axis][rest % counts[axis]];
        nearest[0] = ranks < wanted ? HG_MAX(nearest[0], ranks) : nearest[0];
        nearest[1] = ranks > wanted ? HG_MIN(nearest[1], ranks) : nearest[1];
    }
}

static hg_status fail_without_grid(hg_context *context, const int global[4], int rank_count) {
    int64_t nearest[2] = {1, INT64_MAX};
    find_nearest(global, rank_count, nearest);
    const int fewer = (int)nearest[0];
    char more[32] = "";
    if (nearest[1] <= 2 * (int64_t)rank_count)
        snprintf(more, sizeof more, " or %lld", (long long)nearest[1]);
    return hg_fail(context, HG_BAD_INPUT,
                   "no process grid of %d ranks divides the %dx%dx%dx%d lattice into local "
                   "extents of 2 or more. Use %d%s ranks",
                   rank_count, global[0], global[1], global[2], global[3], fewer, more);
}

static hg_status check_grid(hg_context *context, const int global[4], const int ranks[4],
                            int rank_count) {
    for (int axis = 0; axis < 4; axis++)
        if (!splits(global[axis], ranks[axis]))
            return hg_fail(context, HG_BAD_INPUT,
                           "the process grid %d %d %d %d does not divide the %c extent, %d, into "
                           "local extents of 2 or more. Change lattice.ranks, or set it to auto",
                           ranks[0], ranks[1], ranks[2], ranks[3], AXIS_NAMES[axis], global[axis]);
    if (hg_volume(ranks) != rank_count)
        return hg_fail(context, HG_BAD_INPUT,
                       "the process grid %d %d %d %d needs %lld ranks, but the job has %d. Change "
                       "lattice.ranks, or set it to auto",
                       ranks[0], ranks[1], ranks[2], ranks[3], (long long)hg_volume(ranks),
                       rank_count);
    return HG_OK;
}

hg_status hg_grid_create(hg_context *context, const int global[4], const int ranks[4],
                         int rank_count, int rank, hg_grid *grid) {
    enum { MAX_EXTENT = 4096, MAX_LOCAL_SITES = 1 << 26 };
    for (int axis = 0; axis < 4; axis++)
        if (global[axis] < 2 || global[axis] > MAX_EXTENT || global[axis] % 2 != 0)
            return hg_fail(context, HG_BAD_INPUT,
                           "the lattice's %c extent is %d; extents must be even, from 2 to %d",
                           AXIS_NAMES[axis], global[axis], MAX_EXTENT);
    int chosen[4];
    if (!ranks && !choose_grid(global, rank_count, chosen))
        return fail_without_grid(context, global, rank_count);
    if (!ranks)
        ranks = chosen;
    HG_TRY(check_grid(context, global, ranks, rank_count));

    for (int axis = 0; axis < 4; axis++) {
        grid->global[axis] = global[axis];
        grid->ranks[axis] = ranks[axis];
        grid->local[axis] = global[axis] / ranks[axis];
        grid->origin[axis] = rank % ranks[axis] * grid->local[axis];
        rank /= ranks[axis];
    }
    if (hg_volume(grid->local) > MAX_LOCAL_SITES)
        return hg_fail(context, HG_SYSTEM,
                       "each rank would hold %lld sites, more than the limit of %d, which already "
                       "takes over 500 GiB of memory. Use more ranks",
                       (long long)hg_volume(grid->local), MAX_LOCAL_SITES);
    return HG_OK;
}

int hg_grid_neighbour(const hg_grid *grid, int axis, int step) {
    int rank = 0;
    for (int a = 3; a >= 0; a--) {
        const int position = grid->origin[a] / grid->local[a] + (a == axis ? step : 0);
        rank = rank * grid->ranks[a] + (position + grid->ranks[a]) % grid->ranks[a];
    }
    return rank;
}
