/* Each doubt needs a pattern in all the numbers of a job or machine, which times seldom have. */
#include "io/flowshop/text.h"

#include <stdlib.h>

static int64_t time_at(hg_lines all, int line, int i) {
    return all.times[all.are_machines ? i * all.count + line : line * all.length + i];
}

enum { LARGEST_SUBTOTAL = 51 };

/* Says if a line is the sum of the `count` before it, where the last line precedes the first. Near
 * the end, it may also be their mean or their maximum. Equal times alone are no sign of either. */
static const char *summarises(hg_lines all, int index, int count, bool called_total) {
    enum { SUM, MEAN, MAXIMUM };
    const bool may_average = count == index && index >= HG_MAX(3, all.count - 3) && all.length > 2;
    bool is[] = {true, may_average, may_average};
    bool varies = false;
    for (int i = 0; i < all.length && (is[SUM] || is[MEAN] || is[MAXIMUM]); i++) {
        const int64_t own = time_at(all, index, i);
        int64_t sum = 0;
        int64_t most = 0;
        for (int line = all.count + index - count; line < all.count + index; line++) {
            sum += time_at(all, line % all.count, i);
            most = HG_MAX(most, time_at(all, line % all.count, i));
        }
        is[SUM] &= called_total ? own >= sum : llabs(own - sum) <= (count > 1 && sum >= 50);
        is[MEAN] &= 2 * llabs(own * count - sum) <= count;
        is[MAXIMUM] &= own == most;
        varies |= is[SUM] ? own > 0 : sum != most * count;
    }
    if (varies && (is[MEAN] || is[MAXIMUM]))
        return "is the mean or the maximum of those before it";
    return varies && is[SUM] ? "is the sum of others, so it may be a total" : NULL;
}

/* Summaries stand after what they summarise, but the sum of all others may stand anywhere. */
static const char *doubt_as_summary(hg_lines all, int index, bool called_total) {
    const char *doubt = NULL;
    if (index > 1 && all.length > 1)
        doubt = summarises(all, index, index, called_total);
    if (!doubt && all.count + all.length > 3)
        doubt = summarises(all, index, all.count - 1, false);
    for (int count = 2; !doubt && all.length > 2 && count < index && count <= LARGEST_SUBTOTAL;
         count++)
        doubt = summarises(all, index, count, false);
    return doubt;
}

/* Order numbers and dates dwarf half of the machines or, at the table's edge, exceed them all. */
static bool is_like_ids(hg_lines all, int index) {
    int64_t least = INT32_MAX;
    bool may_exceed = all.count > 1 && (index == 0 || index == all.count - 1);
    for (int i = 0; i < all.length; i++) {
        least = HG_MIN(least, time_at(all, index, i));
        for (int k = 0; may_exceed && k < i; k++)
            may_exceed = time_at(all, index, i) != time_at(all, index, k);
    }
    int dwarfed = 0;
    for (int line = 0; line < all.count; line++) {
        int64_t most = 0;
        for (int i = 0; i < all.length; i++)
            most = HG_MAX(most, time_at(all, line, i));
        may_exceed &= line == index || least > most;
        dwarfed += least > 10 * most;
    }
    return least >= 100 && all.length > 1 && (2 * dwarfed >= all.count || may_exceed);
}

const char *hg_doubt_times(hg_lines all, int index, bool called_total, bool called_label) {
    const int64_t first = time_at(all, index, 0);
    const int step = first == 10 && all.length > 1 && time_at(all, index, 1) == 20 ? 10 : 1;
    /* Labels go 0, 1, 2 or 10, 20, 30. A column needs one more, but may start anywhere. */
    bool counts = index == 0 && all.length >= 2 + all.are_columns + (first > 1) &&
                  (all.are_columns || (!all.header->count && (first <= 1 || step == 10)));
    bool cycles = all.are_machines && first == 1 && all.length >= 6;
    bool rises = called_label && all.length > 2;
    for (int i = 1; i < all.length; i++) {
        const int64_t gain = time_at(all, index, i) - time_at(all, index, i - 1);
        counts &= gain == step;
        cycles &= gain == 1 || (gain < 0 && time_at(all, index, i) == 1);
        rises &= gain > 0;
    }
    if (counts)
        return "counts up, so it may hold labels";
    if (cycles)
        return "counts up from 1, as the steps in a list of operations do";
    if (rises)
        return "may hold labels, by its name";
    const char *doubt = doubt_as_summary(all, index, called_total);
    if (!doubt && all.are_machines && is_like_ids(all, index))
        return "exceeds the others, like ids or dates";
    return doubt;
}
