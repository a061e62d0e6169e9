/* Each doubt needs a pattern in all the numbers of a job or machine, which times seldom have. */
#include "io/flowshop/text.h"

#include <stdlib.h>

/* The jobs or the machines of an instance: `count` lines of `length` times. */
typedef struct {
    const int32_t *times;
    int count, length, line_stride, stride;
} lines;

static int64_t time_at(lines all, int line, int i) {
    return all.times[line * all.line_stride + i * all.stride];
}

/* Summaries stand after what they summarise. GROUP + n is the subtotal of the last n lines. */
static const char *doubt_as_summary(lines all, int index, bool called_total) {
    enum { ZERO, TOTAL, SUM, MEAN, MAXIMUM, CONSTANT, GROUP, LAST_GROUP = GROUP + 51 };
    bool fails[LAST_GROUP + 1] = {false};
    for (int i = 0; i < all.length; i++) {
        const int64_t own = time_at(all, index, i);
        int64_t sum = 0;
        int64_t most = 0;
        for (int n = 1; n <= index; n++) {
            sum += time_at(all, index - n, i);
            most = HG_MAX(most, time_at(all, index - n, i));
            fails[HG_MIN(GROUP + n, LAST_GROUP)] |= own != sum;
        }
        fails[ZERO] |= own != 0;
        fails[SUM] |= called_total ? own < sum : llabs(own - sum) > (sum >= 50);
        fails[MEAN] |= 2 * llabs(own * index - sum) > index;
        fails[MAXIMUM] |= own != most;
        fails[CONSTANT] |= sum != most * index;
        for (int line = index + 1; line < all.count; line++)
            sum += time_at(all, line, i);
        fails[TOTAL] |= own != sum;
    }
    bool is_sum = all.count + all.length > 3 && !fails[TOTAL];
    is_sum |= index >= 2 && all.length >= 2 && !fails[SUM];
    for (int n = 2; all.length >= 3 && n <= HG_MIN(index, LAST_GROUP - GROUP); n++)
        is_sum |= !fails[GROUP + n];
    if (index >= HG_MAX(3, all.count - 3) && all.length >= 3 && fails[CONSTANT] &&
        !(fails[MEAN] && fails[MAXIMUM]))
        return "is the mean or the maximum of those before it";
    return is_sum && fails[ZERO] ? "is the sum of others, so it may be a total" : NULL;
}

/* Order numbers and dates dwarf half of the machines or, at the table's edge, exceed them all. */
static bool is_like_ids(lines all, int index) {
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

/* Labels count up, like 0, 1, 2 or 10, 20, 30. A column needs one more, but may start anywhere. */
static const char *doubt_as_labels(lines all, int index, hg_hints hints) {
    const int64_t first = time_at(all, index, 0);
    const int step = first == 10 && all.length > 1 && time_at(all, index, 1) == 20 ? 10 : 1;
    int run = 1;
    while (run < all.length && time_at(all, index, run) == first + (int64_t)run * step)
        run++;
    if (hints.may_label && run == all.length && run >= 2 + hints.is_column + (first > 1) &&
        (first <= 1 || hints.is_column || step == 10))
        return "counts up, so it may hold labels";
    bool rises = hints.called_label && all.length > 2;
    bool cycles = hints.is_machine && first == 1 && run > 1 && all.length >= HG_MAX(2 * run, 6);
    for (int i = 1; i < all.length; i++) {
        rises &= time_at(all, index, i) > time_at(all, index, i - 1);
        cycles &= time_at(all, index, i) == i % run + 1;
    }
    if (cycles)
        return "counts up again and again, as in a list of operations";
    return rises ? "may hold labels, by its name" : NULL;
}

const char *hg_doubt_times(const hg_instance *shop, int index, hg_hints hints) {
    const lines jobs = {shop->times, shop->jobs, shop->machines, shop->machines, 1};
    const lines machines = {shop->times, shop->machines, shop->jobs, 1, shop->machines};
    const lines all = hints.is_machine ? machines : jobs;
    const char *doubt = doubt_as_labels(all, index, hints);
    doubt = doubt ? doubt : doubt_as_summary(all, index, hints.called_total);
    if (!doubt && hints.is_machine && is_like_ids(all, index))
        return "exceeds the others, like ids or dates";
    return doubt;
}
