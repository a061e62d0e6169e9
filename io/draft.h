/* A file that appears under its name only when it is whole. It is written as NAME.partial, while a
 * lock on NAME.lock keeps other runs away; the next run reuses what a killed one leaves. */
#ifndef HG_IO_DRAFT_H
#define HG_IO_DRAFT_H

#include "comm/comm.h"

#include <limits.h>

typedef struct {
    const hg_comm *comm;
    char target[PATH_MAX], path[PATH_MAX + 16], lock_path[PATH_MAX + 16];
    bool is_open, is_owner;
    int descriptor, lock; /* of this rank, for writing; of the owner, which is rank 0 */
} hg_draft;

/* Whether a file could be made at `path`. Changes nothing. Not collective. */
hg_status hg_check_writable(hg_context *context, const char *path);

/* Whether both paths name one file, existing or not. Not collective. */
bool hg_same_file(const char *first, const char *second);

/* Collective. Makes an empty draft and opens it on every rank. */
hg_status hg_draft_begin(const hg_comm *comm, const char *target, hg_draft *draft);

/* Not collective. */
hg_status hg_draft_write(hg_draft *draft, int64_t offset, const void *data, size_t bytes);

/* Lets other nodes see what this rank has written. Not collective. */
hg_status hg_draft_sync(hg_draft *draft);

/* Drops all after the first `bytes`. Not collective. */
hg_status hg_draft_cut(hg_draft *draft, int64_t bytes);

/* Collective. Fails unless the disk has room for the first `bytes`, and claims them where the file
 * system can. */
hg_status hg_draft_reserve(hg_draft *draft, int64_t bytes);

/* Collective. The same, but where the file system cannot, lengthens the draft with zeros. */
hg_status hg_draft_claim(hg_draft *draft, int64_t bytes);

/* Collective. Syncs the draft and gives it its name. Without `replace`, an existing file is kept,
 * and is HG_BAD_INPUT. */
hg_status hg_draft_commit(hg_draft *draft, bool replace);

/* Removes the draft unless it was committed. Accepts a zeroed one. Not collective. */
void hg_draft_end(hg_draft *draft);

/* Removes what a killed run left beside `target`, unless a live one holds the lock. Not collective.
 */
void hg_draft_remove_stale(const char *target);

/* Removes the draft from any one rank, before an abort. */
void hg_draft_abandon(const hg_draft *draft);

#endif
