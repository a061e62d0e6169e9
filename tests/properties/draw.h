/* Seeded choices, alike on all ranks. HALOGRID_TEST_SEED changes them. */
#ifndef HG_TESTS_DRAW_H
#define HG_TESTS_DRAW_H

#include "core/random.h"

#include <stdlib.h>

static inline hg_random begin_case(int number) {
    const char *seed = getenv("HALOGRID_TEST_SEED");
    return hg_random_stream(seed ? strtoull(seed, NULL, 10) : 1, HG_RANDOM_TESTS, number, 0);
}

/* From `least` to `most`, inclusive. */
static inline int draw(hg_random *random, int least, int most) {
    uint32_t bits[4];
    hg_random_bits(random, bits);
    return least + (int)(bits[0] % (uint32_t)(most - least + 1));
}

static inline int draw_divisor(hg_random *random, int number, int most) {
    int divisor = draw(random, 1, HG_MIN(number, most));
    while (number % divisor != 0)
        divisor--;
    return divisor;
}

#endif
