/* The input is a gauge file in any format but HDF5, which fuzz_hdf5.c has. */
#include "tests/fuzz/fuzz.h"

#include <string.h>

void fuzz(hg_pool *pool, fuzz_input input) {
    if (input.size >= 4 && memcmp(input.data, "\x89HDF", 4) == 0)
        return;
    write_file("field", input.data, input.size);
    read_gauge_file(pool, "field", NULL);
    read_gauge_file(pool, "field", (const int[]){2, 2, 2, 4});
}
