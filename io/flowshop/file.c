/* The layouts that state their size: Taillard's, OR-Library's and VRF's, and the plain ones. */
#include "io/flowshop/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const hg_row *line, *times;
    const char *jobs, *machines;
    bool means_machine_rows; /* where the shape cannot show it */
} stated_size;

/* Without the indent, which in VRF's files is of tabs. */
static int length_of(const hg_row *row) {
    return row->count - row->indent;
}

/* Whether the row is `count` numbers, and nothing else. */
static bool holds(const hg_table *table, const hg_row *row, int count) {
    return row < table->end && row->numbers == count && length_of(row) == count;
}

/* -1 unless the cell is a small whole number. */
static int small_number(const char *cell) {
    const size_t digits = strspn(cell, "0123456789");
    return digits && digits <= 6 && !cell[digits] ? (int)strtol(cell, NULL, 10) : -1;
}

/* The count in a row such as "JOBS: 7", or NULL. */
static const char *named_count(const hg_table *table, const hg_row *row, const char *name) {
    if (row >= table->end || row->count > 3 || row->numbers > 1 ||
        strncasecmp(row->cells[0], name, strlen(name)) != 0)
        return NULL;
    const char *rest = row->count > 1 ? row->cells[row->count - 1] : row->cells[0] + strlen(name);
    return small_number(rest += strspn(rest, ":= ")) >= 0 ? rest : NULL;
}

/* Moves `size->line` on to the first named count or row of numbers, and says if a size is there. */
static bool find_size(const hg_table *table, stated_size *size) {
    const hg_row *row = size->line;
    for (; row < table->end && !holds(table, row, length_of(row)); row++)
        for (int i = 0; i < 2; i++) {
            *size = (stated_size){row, row + 2, named_count(table, row + i, "jobs"),
                                  named_count(table, row + 1 - i, "machines"), false};
            if (size->jobs && size->machines)
                return true;
        }
    size->line = row;
    const bool has_two_lines = holds(table, row, 1) && holds(table, row + 1, 1);
    const bool has_text = table->end - row > 2 && row[1].numbers == 0;
    const bool is_taillard = has_text && holds(table, row, 5) && row > table->rows &&
                             holds(table, row + 2, length_of(row + 2));
    if (!has_two_lines && !is_taillard && !holds(table, row, 2))
        return false;
    const hg_row *last = row + has_two_lines;
    *size = (stated_size){row, last + 1, row->cells[row->indent],
                          last->cells[last->indent + !has_two_lines],
                          is_taillard || !(has_two_lines || has_text)};
    return true;
}

/* Reads the times in the layout whose shape fits best, and moves `size->line` past them. */
static hg_status read_sized(const hg_table *table, stated_size *size, hg_instance *shop) {
    const int jobs = small_number(size->jobs);
    const int machines = small_number(size->machines);
    const hg_instance_rows stated = table->request.rows;
    const hg_row *rows = size->times;
    HG_REFUSE_IF(jobs < 1 || machines < 1, size->line, "'%.20s' and '%.20s' are no counts",
                 size->jobs, size->machines);
    while (rows < table->end && rows->numbers == 0)
        rows++;
    const int heights[] = {[HG_MACHINE_ROWS] = machines, jobs, jobs};
    const int widths[] = {[HG_MACHINE_ROWS] = jobs, machines, 2 * machines};
    int misfits[] = {machines, jobs, jobs};
    int best = stated == HG_ROWS_ARE_JOBS ? HG_JOB_ROWS : HG_MACHINE_ROWS;
    for (int kind = best; stated != HG_ROWS_ARE_MACHINES && kind <= HG_PAIRS; kind++) {
        for (int i = 0; i <= heights[kind] && rows + i < table->end; i++)
            misfits[kind] += holds(table, rows + i, widths[kind]) * (i < heights[kind] ? -1 : 1);
        best = misfits[kind] < misfits[best] ? kind : best;
    }
    HG_REFUSE_IF(jobs == machines && best != HG_PAIRS && !stated && !size->means_machine_rows,
                 size->line, "as the counts are equal, " HG_ROWS_IN_DOUBT);
    for (const hg_row *row = rows; row - rows < heights[best]; row++) {
        HG_REFUSE_IF(row == table->end, row - 1, "the file ends here, after %td of the %d rows",
                     row - rows, heights[best]);
        HG_REFUSE_IF(length_of(row) != widths[best], row,
                     "%s: the size in line %d needs %d entries, not %d",
                     length_of(row) < widths[best] ? "a time is missing" : "too many times",
                     size->line->line, widths[best], length_of(row));
        const int first = small_number(rows->cells[rows->indent]) == 1;
        for (int k = 0; best == HG_PAIRS && k < machines; k++)
            HG_REFUSE_IF(small_number(row->cells[row->indent + 2 * k]) != first + k, row,
                         "pair %d names machine %.20s, not %d. Every job must visit them in order",
                         k + 1, row->cells[row->indent + 2 * k], first + k);
    }
    size->line = rows + heights[best];
    const int width = best == HG_MACHINE_ROWS ? jobs : machines;
    return hg_take_times(table, &(hg_block){NULL, rows, heights[best], 0, -1, width, best}, shop);
}

/* A row of a table can have the shape of a size: if it has two columns, or lacks times. */
static hg_status rule_out_table(const hg_table *table, const stated_size *size, bool *is_sized) {
    const hg_row *first = size->line;
    const int above = first > table->rows ? first[-1].count : 0;
    bool has_two_columns = true;
    for (const hg_row *row = first; row < table->end; row++)
        has_two_columns &= row->numbers == 2 || row->numbers == 0;
    const bool is_under_header = first->numbers <= 2 && above > 2 && above == table->end[-1].count;
    *is_sized = table->separator == ' ' || !(has_two_columns || is_under_header);
    const int counts[] = {small_number(size->jobs), small_number(size->machines)};
    HG_REFUSE_IF(!*is_sized && !is_under_header && above != first->count &&
                     (counts[0] == 2 || counts[1] == 2) &&
                     counts[0] + counts[1] == table->end - first + 1,
                 first,
                 "this could be the size or times. Separate a size and its rows by spaces, "
                 "or name the times with flowshop.cells, as in A2:B9");
    return HG_OK;
}

hg_status hg_instance_read(hg_pool *pool, const char *path, hg_instance_request request,
                           hg_instance *instance) {
    hg_table *table = &(hg_table){pool->context, pool, path, .request = request};
    HG_TRY(hg_table_read(table));
    stated_size size = {.line = table->rows};
    bool is_sized = !request.cells && find_size(table, &size);
    HG_TRY(is_sized ? rule_out_table(table, &size, &is_sized) : HG_OK);
    HG_TRY(is_sized ? HG_OK : hg_read_sheet(table, instance));
    int count = !is_sized;
    for (hg_instance other; is_sized && find_size(table, &size); count++)
        HG_TRY(read_sized(table, &size, count == request.index ? instance : &other));
    HG_REFUSE_IF(is_sized && size.line < table->end, size.line,
                 "this row of times is one more than the size says");
    instance->count = count;
    if (request.index >= count)
        return hg_fail(pool->context, HG_BAD_INPUT,
                       "%s holds %d instance(s), counted from 0, so there is none with index %d",
                       path, count, request.index);
    return HG_OK;
}
