/* Tuned choices that outlive the process: a few ints under a string key, kept apart for each kind
 * of machine and device. They live in $HALOGRID_CACHE_DIR, else $XDG_CACHE_HOME/halogrid, else
 * ~/.cache/halogrid. Jobs may share the cache at any time, and its failures are never errors.
 * Nothing here is collective: ranks that must agree let one of them load, and broadcast. */
#ifndef HG_CORE_TUNING_CACHE_H
#define HG_CORE_TUNING_CACHE_H

#include "core/context.h"

HG_BEGIN_C

enum { HG_TUNING_MAX_VALUES = 32, HG_TUNING_MAX_KEY_BYTES = 1024 };

/* Whether an intact entry of exactly `count` values exists; if not, `values` is left alone.
 * Another version of the program may have stored it, so check the values' ranges. */
bool hg_tuning_load(const hg_context *context, const char *key, int *values, int count);

/* Creates or replaces the entry. Does nothing where the cache cannot be written, or where the key
 * or the count exceeds the limits above. */
void hg_tuning_store(const hg_context *context, const char *key, const int *values, int count);

HG_END_C

#endif
