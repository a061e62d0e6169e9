/* The layouts that state their size: Taillard's, OR-Library's and VRF's, and the plain ones. */
#include "io/flowshop/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const hg_row *line; /* the last, if there are two */
    int jobs, machines;
    bool means_machine_rows; /* where the shape cannot show it */
} stated_size;

/* Whether the row is `count` numbers and nothing else, but for an indent such as VRF's tabs. */
static bool holds(const hg_row *row, int count) {
    return row->numbers == count && row->count - row->indent == count;
}

/* -1 unless the cell is a small whole number. */
static int small_number(const char *cell) {
    const size_t digits = strspn(cell, "0123456789");
    return digits && digits <= 6 && !cell[digits] ? (int)strtol(cell, NULL, 10) : -1;
}

/* The count in a row such as "JOBS: 7", or -1. */
static int named_count(const hg_row *row, const char *name) {
    if (!row->count || row->count > 3 || strncasecmp(row->cells[0], name, strlen(name)) != 0)
        return -1;
    const char *rest = row->count > 1 ? row->cells[row->count - 1] : row->cells[0] + strlen(name);
    return row->numbers > 1 ? -1 : small_number(rest + strspn(rest, ":= "));
}

/* Moves `size->line` on to named counts or to a row of numbers, and says if a size is there. */
static bool find_size(stated_size *size) {
    const hg_row *row = size->line;
    for (; !holds(row, row->numbers); row++)
        for (int i = 0; i < 2; i++) {
            *size = (stated_size){row + 1, named_count(row + i, "jobs"),
                                  named_count(row + 1 - i, "machines"), false};
            if (size->jobs >= 0 && size->machines >= 0)
                return true;
        }
    const bool has_text = row[1].numbers == 0 && row[2].count > 0;
    const bool is_taillard =
        has_text && holds(row, 5) && row[-1].count && holds(row + 2, row[2].numbers);
    const bool has_two_lines = holds(row, 1) && holds(row + 1, 1);
    const hg_row *last = size->line = row + has_two_lines;
    if (!has_two_lines && !is_taillard && !holds(row, 2))
        return false;
    *size = (stated_size){last, small_number(row->cells[row->indent]),
                          small_number(last->cells[last->indent + !has_two_lines]),
                          is_taillard || !(has_two_lines || has_text)};
    return true;
}

static int entries_of(hg_lines rows) {
    return rows.are_pairs ? 2 * rows.length : rows.length;
}

/* How many rows are unlike those that a layout needs. */
static int count_misfits(const hg_table *table, hg_lines all) {
    int misfits = all.count;
    for (int i = 0; i <= all.count && all.rows + i < table->end; i++)
        misfits += holds(all.rows + i, entries_of(all)) * (i < all.count ? -1 : 1);
    return misfits;
}

/* The layout whose shape fits best, among those that flowshop.rows allows. */
static hg_lines choose_layout(const hg_table *table, const stated_size *size, const hg_row *rows) {
    const hg_lines machines = {table->end,     rows,       -1,
                               size->machines, size->jobs, .are_machines = true};
    const hg_lines jobs = {table->end, rows, -1, size->jobs, size->machines, .are_pairs = false};
    const hg_lines pairs = {table->end, rows, -1, size->jobs, size->machines, .are_pairs = true};
    if (table->request.rows == HG_ROWS_ARE_MACHINES)
        return machines;
    const bool takes_jobs = table->request.rows == HG_ROWS_ARE_JOBS ||
                            count_misfits(table, jobs) < count_misfits(table, machines);
    const hg_lines plain = takes_jobs ? jobs : machines;
    return count_misfits(table, pairs) < count_misfits(table, plain) ? pairs : plain;
}

/* Reads one instance, and moves `size->line` past them. */
static hg_status read_sized(const hg_table *table, stated_size *size, hg_instance *shop) {
    const hg_row *rows = size->line + 1;
    HG_REFUSE_IF(size->jobs < 1 || size->machines < 1, size->line,
                 "the counts of jobs and machines must be whole numbers from 1 to 999999");
    while (rows < table->end && rows->numbers == 0)
        rows++;
    const hg_lines best = choose_layout(table, size, rows);
    const bool is_square = best.are_machines && best.count == best.length;
    HG_REFUSE_IF(is_square && !table->request.rows && !size->means_machine_rows, size->line,
                 "as the counts are equal, " HG_ROWS_IN_DOUBT);
    for (const hg_row *row = rows; row - rows < best.count; row++) {
        const int entries = row->count - row->indent;
        HG_REFUSE_IF(row == table->end, row - 1, "the file ends here, after %td of the %d rows",
                     row - rows, best.count);
        HG_REFUSE_IF(entries != entries_of(best), row,
                     "%s: the size in line %d needs %d entries, not %d",
                     entries < entries_of(best) ? "a time is missing" : "too many times",
                     size->line->line, entries_of(best), entries);
        const int first = small_number(rows->cells[rows->indent]) == 1;
        for (int k = 0; best.are_pairs && k < best.length; k++)
            HG_REFUSE_IF(small_number(row->cells[row->indent + 2 * k]) != first + k, row,
                         "pair %d names machine %.20s, not %d. Every job must visit them in order",
                         k + 1, row->cells[row->indent + 2 * k], first + k);
    }
    size->line = rows + best.count;
    return hg_take_times(table, best, shop);
}

/* A row of a table can have the shape of a size: if it has two columns, or lacks times. */
static hg_status rule_out_table(const hg_table *table, stated_size size, bool *is_sized) {
    const hg_row *first = size.line;
    const int above = first[-1].count;
    bool has_two_columns = true;
    for (const hg_row *row = first; row < table->end; row++)
        has_two_columns &= row->numbers == 2 || row->numbers == 0;
    const bool is_under_header = first->numbers <= 2 && above > 2 && above == table->end[-1].count;
    *is_sized = table->separator == ' ' || !(has_two_columns || is_under_header);
    const bool fits = (size.jobs == 2 || size.machines == 2) &&
                      size.jobs + size.machines == table->end - first + 1;
    HG_REFUSE_IF(fits && !*is_sized && !is_under_header && above != first->count, first,
                 "this could be the size or times. Separate a size and its rows by spaces, "
                 "or name the times with flowshop.cells, as in A2:B9");
    return HG_OK;
}

hg_status hg_instance_read(hg_pool *pool, const char *path, hg_instance_request request,
                           hg_instance *instance) {
    hg_table *table = &(hg_table){pool->context, pool, path, .request = request};
    HG_TRY(hg_table_read(table));
    stated_size size = {.line = table->rows};
    bool is_sized = !request.cells && find_size(&size);
    HG_TRY(is_sized ? rule_out_table(table, size, &is_sized) : HG_OK);
    HG_TRY(is_sized ? HG_OK : hg_read_sheet(table, instance));
    int count = !is_sized;
    for (bool more = is_sized; more; more = find_size(&size), count++)
        HG_TRY(read_sized(table, &size, count == request.index ? instance : &(hg_instance){0}));
    HG_REFUSE_IF(is_sized && size.line < table->end, size.line,
                 "this row of times is one more than the size says");
    instance->count = count;
    if (request.index >= count)
        return hg_fail(pool->context, HG_BAD_INPUT,
                       "%s holds %d instance(s), counted from 0, so there is none with index %d",
                       path, count, request.index);
    return HG_OK;
}
