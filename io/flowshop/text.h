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
    int margin;         /* the columns at the left that are empty in all rows */
    hg_row *rows, *end; /* without blank rows and comments; one empty row before, three after */
} hg_table;

/* The times, as `count` rows or columns. With `left` at -1, each row starts after its indent. */
typedef struct {
    const hg_row *header, *rows;
    int left, count, length;
    bool are_machines, are_columns, are_pairs;
    const int32_t *times; /* [job][machine], once they are parsed */
} hg_lines;

typedef struct {
    const hg_row *row;
    int column;
    const char *text; /* "" outside the row */
} hg_cell;

/* Returns HG_BAD_INPUT from the caller, with the message "FILE line N: <text>" for its `table`. */
#define HG_REFUSE_IF(condition, row, ...)                                                          \
    HG_TRY((condition) ? (hg_set_error(table->context, __VA_ARGS__),                               \
                          hg_fail(table->context, HG_BAD_INPUT, "%s line %d: %s", table->path,     \
                                  (row)->line, table->context->error))                             \
                       : HG_OK)

#define HG_ROWS_IN_DOUBT "a row could be a job or a machine. Set flowshop.rows to jobs or machines"

hg_status hg_table_read(hg_table *table);

/* The same times, by columns instead of rows or the reverse. */
hg_lines hg_turn(hg_lines all);

/* Time `i` of a line. Its label stands at -1, and line -1 has the labels of the other direction. */
hg_cell hg_at(hg_lines all, int line, int i);

/* Whether the cell is meant as a number, valid or not. */
bool hg_looks_numeric(const char *cell);

/* Checks the limits, and parses the times. */
hg_status hg_take_times(const hg_table *table, hg_lines all, hg_instance *shop);

/* Reads a table that does not state its size. */
hg_status hg_read_sheet(const hg_table *table, hg_instance *shop);

/* Why the parsed times of a line look like totals, labels or ids, or NULL. */
const char *hg_doubt_times(hg_lines all, int index, bool called_total, bool called_label);

#endif
