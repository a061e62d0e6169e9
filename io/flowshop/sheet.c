/* A table of times as a spreadsheet saves it; docs/search.md states the rule. */
#include "io/flowshop/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* Patterns for whole cells. */
#define JOB "@(j|job|jobs)"
#define MACHINE "@(m|machine|machines|stage|station)"
#define LABEL                                                                                      \
    "@(job|jobs|id|no|nr|number|name|task|order|item|part|product|index|machine|machines|#|"       \
    "unnamed: 0)"
#define LABELS "+(" LABEL "*([!a-z0-9#]))"
#define TOTAL "?(grand )@(total|totals|sum)?(:)"
#define MORE "?([!a-z]*)" /* after a first word */
#define WITH_UNIT "+([0-9.,:])?( )@([smhd]|sec*|min*|hr*|hour*|day*)"
#define WITH_WORD "+([0-9.,:]) [a-z]*"
#define SPOILT_NUMBER "@(#[a-z]*|=*|'[0-9]*)" /* an error, a formula or a quoted number */

enum { NONE, SOME, SURE }; /* how much evidence */

static bool matches(hg_cell cell, const char *pattern) {
    return strlen(cell.text) < 24 && fnmatch(pattern, cell.text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static int count_matches(hg_lines all, int line, const char *pattern) {
    int hits = 0;
    for (int i = 0; i < all.length; i++)
        hits += matches(hg_at(all, line, i), pattern);
    return hits;
}

/* SURE for a series such as M1, M2, M3 or Stage I, Stage II; SOME if most begin with `word`. */
static int find_series(hg_lines all, int line, const char *word) {
    const int first = strpbrk(hg_at(all, line, 0).text, "123456789") != NULL;
    char pattern[256];
    all.length = HG_MIN(all.length, 1000); /* so that a huge table is refused quickly */
    for (int i = 0; i < all.length; i++) {
        snprintf(pattern, sizeof pattern, "%s@(*([ _#.0-])%d%s|[ _]@([a-z]|+([ivx])))", word,
                 first + i, *word ? "?( [a-z]*)" : "");
        if (!matches(hg_at(all, line, i), pattern)) {
            snprintf(pattern, sizeof pattern, "%s" MORE, word);
            return 2 * count_matches(all, line, pattern) > all.length ? SOME : NONE;
        }
    }
    return SURE;
}

static bool is_text(hg_lines all, int line) {
    bool has_text = false;
    for (int i = 0; i < all.length; i++) {
        const hg_cell cell = hg_at(all, line, i);
        if (hg_looks_numeric(cell.text))
            return false;
        has_text |=
            *cell.text && !isdigit((unsigned char)*cell.text) && !matches(cell, SPOILT_NUMBER);
    }
    return has_text;
}

/* A header such as "35 Std,20 Std" may be times in any unit, but "1 saw,2 drill" only counts. */
static bool header_may_be_times(hg_lines columns) {
    bool counts = true;
    for (int i = 0; i < columns.count; i++)
        counts &= strtol(hg_at(columns, i, -1).text, NULL, 10) == i + 1;
    return !counts && count_matches(hg_turn(columns), -1, WITH_WORD) == columns.count;
}

static bool starts_with_labels(const hg_table *table, hg_lines columns) {
    const hg_cell title = hg_at(columns, 0, -1);
    const bool is_series = columns.length > 2 && find_series(columns, 0, "") == SURE;
    return is_text(columns, 0) || matches(title, LABELS) ||
           (columns.header->count && columns.left == table->margin &&
            (!*title.text || (is_series && !matches(title, "@(*[0-9]*|" MACHINE " *)"))));
}

/* The header is the first row of text that is as wide as the times, or a row that numbers them. Any
 * row below it has times, even if they are missing; above it, rows are titles. */
static const hg_row *find_header(const hg_table *table, const hg_row *first) {
    for (const hg_row *row = table->rows; row < first; row++)
        if (row->count >= first->count)
            return row;
    const int left = table->margin + 1;
    const hg_lines top = {.rows = first, .left = left, .length = first->count - left};
    if (first[1].count && matches(hg_at(top, 0, -1), "?(" LABELS ")") &&
        find_series(top, 0, "") == SURE)
        return first;
    return first[-1].count > left ? first - 1 : table->end;
}

static hg_status find_times(const hg_table *table, hg_lines *columns) {
    const hg_row *first = table->rows;
    const hg_row *end = table->end;
    while (first < end && first->numbers == 0)
        first++;
    while (end > first && matches((hg_cell){.text = end[-1].cells[end[-1].indent]}, TOTAL))
        end--;
    HG_REFUSE_IF(first < end && table->separator == ' ' && !table->request.rows, first,
                 "expected the counts. Without them, " HG_ROWS_IN_DOUBT);
    const hg_row *header = find_header(table, first);
    const hg_row *widest = header->count ? header : first;
    const hg_row *rows = widest + (widest == header);
    *columns = (hg_lines){header,
                          rows,
                          table->margin,
                          widest->count - table->margin,
                          (int)(end - rows),
                          .are_columns = true};
    HG_REFUSE_IF((int64_t)widest->count * columns->length > 1 << 22, widest,
                 "%d rows of %d cells are far past the limits", columns->length, widest->count);
    for (const hg_row *row = rows; row < end; row++)
        HG_REFUSE_IF(row->count > widest->count && hg_looks_numeric(row->cells[row->count - 1]),
                     widest, "it has %d cells, but line %d has %d", widest->count, row->line,
                     row->count);
    while (matches(hg_at(*columns, columns->count - 1, -1), TOTAL) ||
           (columns->length > 1 && is_text(*columns, columns->count - 1) &&
            !count_matches(*columns, columns->count - 1, SPOILT_NUMBER)))
        columns->count--;
    for (; columns->count > 0 && starts_with_labels(table, *columns); columns->left++)
        columns->count--;
    HG_REFUSE_IF(columns->count == 1 && columns->left - table->margin > 1, widest,
                 "this is a list of operations. Give each job a row");
    return HG_OK;
}

static hg_status find_machines(const hg_table *table, hg_lines *columns) {
    const hg_lines rows = hg_turn(*columns);
    int jobs = find_series(rows, -1, MACHINE); /* the evidence that rows are jobs */
    int machines = HG_MAX(find_series(rows, -1, JOB), find_series(rows, -1, LABEL) == SURE);
    /* Before a series, the corner may name the header instead of the column below it. */
    const bool is_series = jobs == SURE || machines == SURE || find_series(rows, -1, "") == SURE;
    for (int i = table->margin - columns->left; i < 0; i++) {
        const hg_cell corner = hg_at(*columns, i, -1);
        jobs =
            !is_series && matches(corner, JOB) ? SURE : HG_MAX(jobs, find_series(*columns, i, JOB));
        machines = HG_MAX(machines, find_series(*columns, i, MACHINE));
        if (matches(corner, MACHINE MORE) || (is_series && *corner.text && is_text(*columns, i)))
            machines = !is_series && matches(corner, MACHINE "?([ _]@(id|name|no))")
                           ? SURE
                           : HG_MAX(machines, SOME);
    }
    columns->are_machines = machines != SURE;
    HG_REFUSE_IF(machines == (jobs == SURE ? SURE : SOME), rows.rows,
                 "by its labels, " HG_ROWS_IN_DOUBT);
    return HG_OK;
}

static hg_status refuse_doubts(const hg_table *table, hg_lines all) {
    const char *usual = all.are_machines ? MACHINE MORE : JOB MORE;
    const int evidence = find_series(hg_turn(all), -1, all.are_machines ? MACHINE : JOB);
    const bool may_be_times = all.are_columns && header_may_be_times(all);
    for (int i = 0; i < all.count && evidence != SURE; i++) {
        const hg_cell name = hg_at(all, i, -1);
        const hg_cell first = hg_at(all, i, 0);
        const bool may_be_ids = all.are_columns && first.column == table->margin;
        const bool needs_name =
            all.are_machines || (i == 0 && (all.are_columns || !all.header->count));
        const char *doubt = hg_doubt_times(all, i, matches(name, "@(*total*|sum*)"),
                                           may_be_ids && matches(name, LABEL "[!a-z]*"));
        if (may_be_times || (all.are_columns && matches(name, WITH_UNIT)))
            doubt = "has a header that could be times with units";
        else if (may_be_ids && matches(name, "job[!a-z0-9]*"))
            doubt = "may hold labels, by its name";
        else if (needs_name && *hg_at(all, all.count - 1, -1).text &&
                 matches(name, "?(?(*[ _])" LABEL "?(.))"))
            doubt = "has no name, or one that labels have";
        else if (matches(name, TOTAL) ||
                 (evidence && !table->request.rows && !matches(name, usual)))
            doubt = "is named unlike the others";
        HG_REFUSE_IF(doubt, first.row,
                     "%s %d %s. Remove it, or name the times with flowshop.cells, as in B2:D5, "
                     "and set flowshop.rows",
                     all.are_columns ? "column" : "row",
                     all.are_columns ? first.column + 1 : first.row->number, doubt);
    }
    return HG_OK;
}

static hg_status take_cells(const hg_table *table, hg_cell_range range, hg_lines *columns) {
    *columns = (hg_lines){table->end, table->rows, range.left, range.width, .are_columns = true};
    for (const hg_row *row = table->rows; row < table->end && row->number <= range.bottom; row++) {
        columns->header = row->number < range.top ? columns->rows++ : columns->header;
        columns->length += row->number >= range.top;
    }
    const hg_row *last = columns->rows + columns->length - 1;
    HG_REFUSE_IF(columns->length && last->number < range.bottom, last,
                 "flowshop.cells goes past it");
    return HG_OK;
}

hg_status hg_read_sheet(const hg_table *table, hg_instance *shop) {
    const hg_cell_range *range = table->request.cells;
    hg_lines columns;
    HG_TRY(range ? take_cells(table, *range, &columns) : find_times(table, &columns));
    if (columns.count < 1 || columns.length < 1)
        return hg_fail(table->context, HG_BAD_INPUT, "%s holds no table of times", table->path);
    columns.are_machines = table->request.rows != HG_ROWS_ARE_MACHINES;
    HG_TRY(table->request.rows ? HG_OK : find_machines(table, &columns));
    HG_TRY(hg_take_times(table, columns, shop));
    columns.times = shop->times;
    HG_TRY(range ? HG_OK : refuse_doubts(table, hg_turn(columns)));
    return range ? HG_OK : refuse_doubts(table, columns);
}
