/* Which lengths our own kernels should take, found without the code that chooses their radices. */
#ifndef HG_TESTS_FFT3D_LENGTHS_H
#define HG_TESTS_FFT3D_LENGTHS_H

#include <stdbool.h>

static inline bool has_only_small_factors(int length) {
    for (int factor = 2; factor <= 7; factor++)
        while (length % factor == 0)
            length /= factor;
    return length == 1;
}

#endif
