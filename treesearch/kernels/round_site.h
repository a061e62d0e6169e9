/* What one explorer does in each kernel of a round, on either device. */
#ifndef HG_TREESEARCH_KERNELS_ROUND_SITE_H
#define HG_TREESEARCH_KERNELS_ROUND_SITE_H

#include "treesearch/kernels/explorer.h"
#include "treesearch/kernels/round.h"

#if HG_GPU_COMPILER
enum { HG_TILE = 64 }; /* whole warps of 32 or 64 lanes; nothing but speed depends on that */
#define HG_ATOMIC_ADD atomicAdd
#define HG_ATOMIC_MIN atomicMin
#define HG_ATOMIC_READ(type, address) (*(const volatile type *)(address))
#else
enum { HG_TILE = 1 };
#define HG_ATOMIC_ADD(address, value) __atomic_fetch_add(address, value, __ATOMIC_RELAXED)
#define HG_ATOMIC_MIN(address, value)                                                              \
    _Pragma("omp critical(hg_minimum)")                                                            \
        __atomic_store_n(address, HG_MIN(*(address), value), __ATOMIC_RELAXED)
#define HG_ATOMIC_READ(type, address) __atomic_load_n(address, __ATOMIC_RELAXED)
#endif

HG_SITE hg_strided hg_explorer(const hg_team_data *team, int index) {
    const int lane = index % HG_TILE;
    const hg_strided view = {team->memory + (size_t)(index - lane) * team->explorer_words + lane,
                             HG_TILE};
    return view;
}

HG_SITE int hg_current_limit(const hg_team_data *team) {
    return (int)(HG_ATOMIC_READ(unsigned long long, &team->census->best) >> 32);
}

/* One step of a busy explorer. Returns whether it should take another in this round. */
HG_SITE bool hg_advance(const hg_team_data *team, int variant, int index, int patience,
                        hg_tally *tally) {
    hg_census *census = team->census;
    const hg_strided explorer = hg_explorer(team, index);
    const int ran_dry = HG_ATOMIC_READ(int, &census->ran_dry);
    const int cost =
        hg_explorer_step(&team->tree, variant, explorer, hg_current_limit(team), tally);
    if (cost != HG_NO_BOUND) {
        const unsigned long long best = (unsigned long long)cost << 32 | (unsigned)index;
        HG_ATOMIC_MIN(&census->best, best);
    }
    if (HG_AT(explorer, HG_IS_BUSY))
        return ran_dry < patience;
    HG_ATOMIC_ADD(&census->ran_dry, 1);
    return false;
}

/* Enters an explorer in `census`, which may be that of a part of the team. */
HG_SITE hg_ticket hg_enlist(const hg_team_data *team, int index, hg_tally tally,
                            hg_census *census) {
    const hg_strided explorer = hg_explorer(team, index);
    hg_ticket ticket = {HG_GROUP_IDLE, 0};
    if (HG_AT(explorer, HG_IS_BUSY)) {
        int shallowest = 0;
        const int bound =
            hg_record_bound(explorer, team->tree.items, hg_current_limit(team), &shallowest);
        HG_ATOMIC_MIN(&census->lower_bound, bound);
        ticket.group = shallowest < 0 ? HG_GROUP_NO_SPARE : shallowest;
    }
    if (tally.nodes > 0)
        HG_ATOMIC_ADD(&census->nodes, tally.nodes);
    if (tally.solutions > 0)
        HG_ATOMIC_ADD(&census->solutions, tally.solutions);
    ticket.number = HG_ATOMIC_ADD(&census->members[ticket.group], 1);
    return ticket;
}

HG_SITE void hg_keep_ticket(const hg_team_data *team, int index, hg_ticket ticket) {
    team->tickets[index] = ticket;
    if (ticket.group == HG_GROUP_IDLE)
        team->idle[ticket.number] = index;
}

/* The tickets sort the donors by depth, and give each its own thieves, so nothing is locked. */
HG_SITE void hg_donate(const hg_team_data *team, int index, hg_sharing sharing) {
    const int items = team->tree.items;
    const hg_ticket ticket = team->tickets[index];
    if (ticket.group >= HG_GROUP_NO_SPARE)
        return;
    int place = ticket.number;
    for (int group = 0; group < ticket.group; group++)
        place += team->census->members[group];

    const hg_strided donor = hg_explorer(team, index);
    int depth = ticket.group;
    for (; place < sharing.exports + sharing.thieves && depth >= 0; place += sharing.donors) {
        if (place < sharing.exports) {
            const hg_strided staged = {team->staging + (size_t)place * hg_record_words(items), 1};
            hg_split_record(donor, staged, items, depth);
        } else {
            hg_split_record(donor, hg_explorer(team, team->idle[place - sharing.exports]), items,
                            depth);
        }
        hg_record_bound(donor, items, hg_current_limit(team), &depth);
    }
}

HG_SITE void hg_transfer_run(const hg_team_data *team, int run, hg_transfer transfer) {
    const int number = transfer.first + run;
    const hg_strided words = hg_words_from(
        hg_explorer(team, transfer.to_idle ? team->idle[number] : number), transfer.first_word);
    int32_t *staged = team->staging + (size_t)run * transfer.words;
    for (int i = 0; i < transfer.words; i++) {
        if (transfer.to_idle)
            HG_AT(words, i) = staged[i];
        else
            staged[i] = HG_AT(words, i);
    }
}

#endif
