#include "tests/search/reference.h"

typedef struct {
    int done[HG_MAX_MACHINES];
    bool is_placed[HG_MAX_ITEMS];
    int count;
} prefix;

static int time_of(const hg_flowshop *shop, int job, int machine) {
    return shop->times[job * shop->machines + machine];
}

static prefix extended(const hg_flowshop *shop, prefix start, int job) {
    for (int k = 0; k < shop->machines; k++)
        start.done[k] = HG_MAX(start.done[k], k ? start.done[k - 1] : 0) + time_of(shop, job, k);
    start.is_placed[job] = true;
    start.count++;
    return start;
}

static int best_after(const hg_flowshop *shop, prefix start) {
    int best = start.count == shop->jobs ? start.done[shop->machines - 1] : INT32_MAX;
    for (int job = 0; job < shop->jobs; job++) {
        const int makespan =
            start.is_placed[job] ? INT32_MAX : best_after(shop, extended(shop, start, job));
        best = HG_MIN(best, makespan);
    }
    return best;
}

int brute_force(const hg_flowshop *shop) {
    return best_after(shop, (prefix){0});
}

static int bound_of(const hg_flowshop *shop, const prefix *start) {
    int bound = 0;
    for (int k = 0; k < shop->machines; k++) {
        int work = 0;
        int least_tail = INT32_MAX;
        for (int job = 0; job < shop->jobs; job++) {
            int tail = 0;
            for (int later = k + 1; later < shop->machines; later++)
                tail += time_of(shop, job, later);
            least_tail = HG_MIN(least_tail, tail);
            work += start->is_placed[job] ? 0 : time_of(shop, job, k);
        }
        bound = HG_MAX(bound, start->done[k] + work + least_tail);
    }
    return bound;
}

static int64_t nodes_below(const hg_flowshop *shop, prefix start, int limit) {
    int64_t nodes = 0;
    for (int job = 0; job < shop->jobs && start.count + 1 < shop->jobs; job++) {
        if (start.is_placed[job])
            continue;
        const prefix child = extended(shop, start, job);
        if (bound_of(shop, &child) < limit)
            nodes += 1 + nodes_below(shop, child, limit);
    }
    return nodes;
}

int64_t forward_tree_size(const hg_flowshop *shop, int limit) {
    return nodes_below(shop, (prefix){0}, limit);
}
