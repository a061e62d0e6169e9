/* An instance file cut into rows and cells; private to the readers of io/flowshop/instance.h. */
#ifndef HG_IO_FLOWSHOP_TEXT_H
#define HG_IO_FLOWSHOP_TEXT_H

#include "io/flowshop/instance.h"

/* Cells are trimmed and unquoted. The last one is not empty. */
typedef struct {
    int line, number;           /* in the file, and in a spreadsheet */
    int count, indent, numbers; /* of all cells, of the empty ones at the left, and of numbers */
    char **cells;
} hg_row;

typedef struct {
    hg_context *context;
    hg_pool *pool;
    const char *path;
    hg_instance_request request;
    char separator;     /* a space stands for any run of blanks */
    hg_row *rows, *end; /* without blank rows and comments */
} hg_table;

/* Where the times are. Columns from `margin` to `left` hold labels; `header` may be NULL. */
typedef struct {
    const hg_row *header, *rows;
    int height, margin, left, width;
    enum { HG_MACHINE_ROWS, HG_JOB_ROWS, HG_PAIRS } layout;
} hg_block;

/* Returns HG_BAD_INPUT from the caller, with the message "FILE line N: <text>" for its `table`. */
#define HG_REFUSE_IF(condition, row, ...)                                                          \
    HG_TRY((condition) ? (hg_set_error(table->context, __VA_ARGS__),                               \
                          hg_fail(table->context, HG_BAD_INPUT, "%s line %d: %s", table->path,     \
                                  (row)->line, table->context->error))                             \
                       : HG_OK)

#define HG_ROWS_IN_DOUBT "a row could be a job or a machine. Set flowshop.rows to jobs or machines"

hg_status hg_table_read(hg_table *table);

/* The cell, or "" outside the row, which may be NULL. */
const char *hg_cell(const hg_row *row, int column);

/* Whether the cell is meant as a number, valid or not. */
bool hg_looks_numeric(const char *cell);

/* Checks the limits, and parses the times. With `left` at -1, each row starts at its indent. */
hg_status hg_take_times(const hg_table *table, const hg_block *block, hg_instance *shop);

/* Reads a table that does not state its size. */
hg_status hg_read_sheet(const hg_table *table, hg_instance *shop);

/* What the table says of one job or machine. The first of a row or column may hold labels. */
typedef struct {
    bool is_machine, is_column, may_label, called_total, called_label;
} hg_hints;

/* Why the numbers of that job or machine look like totals, ids or the like, or NULL. */
const char *hg_doubt_times(const hg_instance *shop, int index, hg_hints hints);

#endif
