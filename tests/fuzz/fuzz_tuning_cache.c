/* The input is an entry's values, and then bytes that replace a part of its file. */
#include "core/tuning_cache.h"
#include "tests/fuzz/fuzz.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_BYTES = 8192 };

/* Returns whether the file is still the same. */
static bool damage(const char *path, fuzz_input input) {
    char text[MAX_BYTES];
    FILE *file = fopen(path, "rb");
    require(file);
    const size_t length = fread(text, 1, sizeof text, file);
    require(fclose(file) == 0 && length > 0);
    uint16_t from_end = 0;
    take_bytes(&input, &from_end, sizeof from_end);
    const size_t start = length - from_end % (length + 1);
    const size_t removed = take_choice(&input, 256) % (length - start + 1);
    file = fopen(path, "wb");
    require(file);
    fwrite(text, 1, start, file);
    fwrite(input.data, 1, input.size, file);
    fwrite(text + start + removed, 1, length - start - removed, file);
    require(fclose(file) == 0);
    return input.size == removed && memcmp(text + start, input.data, removed) == 0;
}

void fuzz(hg_pool *pool, fuzz_input input) {
    require(setenv("HALOGRID_CACHE_DIR", "cache", 1) == 0);
    const char *key = take_text(pool, &input);
    const int count = take_choice(&input, HG_TUNING_MAX_VALUES + 1);
    int stored[HG_TUNING_MAX_VALUES];
    int loaded[HG_TUNING_MAX_VALUES];
    take_bytes(&input, stored, sizeof *stored * count);
    hg_tuning_store(pool->context, key, stored, count);
    glob_t entries = {0};
    const bool exists = glob("cache/*", 0, NULL, &entries) == 0;
    require(exists == (strlen(key) < HG_TUNING_MAX_KEY_BYTES));
    const bool is_intact = exists && damage(entries.gl_pathv[0], input);
    if (hg_tuning_load(pool->context, key, loaded, count))
        require(memcmp(loaded, stored, sizeof *stored * count) == 0);
    else
        require(!is_intact);
    require(!exists || unlink(entries.gl_pathv[0]) == 0);
    globfree(&entries);
}
