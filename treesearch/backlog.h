/* A rank's stack of records that no explorer has yet, in host memory. Nothing here is collective.
 */
#ifndef HG_TREESEARCH_BACKLOG_H
#define HG_TREESEARCH_BACKLOG_H

#include "core/context.h"
#include "treesearch/record.h"

/* Start one as `hg_backlog backlog = {.items = items};`. */
typedef struct {
    int items;
    int count, capacity;
    int32_t *records; /* [count][hg_record_words] */
    int *bounds;      /* on each record and all below it */
} hg_backlog;

/* Whether a record from outside holds work that an explorer can go on with. */
bool hg_record_is_valid(int32_t *record, int items);

/* Copies those of `count` records that hold work. */
hg_status hg_backlog_push(hg_context *context, hg_backlog *backlog, int32_t *records, int count);

/* Removes the top `count` records. They stay readable until the next push. */
int32_t *hg_backlog_pop(hg_backlog *backlog, int count);

/* A lower bound on all its solutions; HG_NO_BOUND if it is empty. */
int hg_backlog_bound(const hg_backlog *backlog);

void hg_backlog_destroy(hg_backlog *backlog);

#endif
