/* A table of times as a spreadsheet saves it; docs/search.md states the rule. */
#include "io/flowshop/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

/* Patterns for whole cells. */
#define JOB "@(j|job|jobs)"
#define MACHINE "@(m|machine|machines|stage|station)"
#define LABEL                                                                                      \
    "@(job|jobs|id|no|nr|number|name|task|order|item|part|product|index|machine|machines|#|"       \
    "unnamed: 0)"
#define LABELS "*(" LABEL "*([!a-z0-9#]))"
#define TOTAL "?(grand )@(total|totals|sum)?(:)"
#define MORE "?([!a-z]*)" /* after a first word */
#define WITH_UNIT "+([0-9.,:]) [a-z]*"
#define SPOILT_NUMBER "@(#[a-z]*|=*|'[0-9]*)" /* an error, a formula or a quoted number */

enum { NONE, SOME, SURE }; /* how much evidence */

/* Cells along a row, or down a column. */
typedef struct {
    const hg_row *row;
    int column, count, down;
} line;

/* Column or row `i` of the times. At -1 are the labels of the rows, or of the columns. */
static line line_at(const hg_block *self, bool down, int i) {
    return down ? (line){self->rows, self->left + i, self->height, 1}
                : (line){i < 0 ? self->header : self->rows + i, self->left, self->width, 0};
}

static const char *cell_of(line cells, int i) {
    return cells.down ? hg_cell(cells.row + i, cells.column) : hg_cell(cells.row, cells.column + i);
}

static bool matches(const char *cell, const char *pattern) {
    return strlen(cell) < 24 && fnmatch(pattern, cell, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static int count_matches(line cells, const char *pattern) {
    int hits = 0;
    for (int i = 0; i < cells.count; i++)
        hits += matches(cell_of(cells, i), pattern);
    return hits;
}

/* SURE for a series such as M1, M2, M3 or Stage I, Stage II; SOME if most begin with `word`. */
static int find_series(line cells, const char *word) {
    const int first = strpbrk(cell_of(cells, 0), "123456789") != NULL;
    char pattern[256];
    cells.count = HG_MIN(cells.count, 1000); /* so that a huge table is refused quickly */
    for (int i = 0; i < cells.count; i++) {
        snprintf(pattern, sizeof pattern, "%s@(*([ _#.0-])%d%s|[ _]@([a-z]|+([ivx])))", word,
                 first + i, *word ? "?( [a-z]*)" : "");
        if (!matches(cell_of(cells, i), pattern)) {
            snprintf(pattern, sizeof pattern, "%s" MORE, word);
            return 2 * count_matches(cells, pattern) > cells.count ? SOME : NONE;
        }
    }
    return SURE;
}

static bool is_text(line cells) {
    bool has_text = false;
    for (int i = 0; i < cells.count; i++) {
        if (hg_looks_numeric(cell_of(cells, i)))
            return false;
        has_text |= *cell_of(cells, i) && !isdigit((unsigned char)*cell_of(cells, i));
    }
    return has_text;
}

static bool starts_with_labels(const hg_block *self) {
    const char *title = hg_cell(self->header, self->left);
    const line cells = line_at(self, true, 0);
    const bool is_series = self->height > 2 && find_series(cells, "") == SURE;
    return is_text(cells) || (*title && matches(title, LABELS)) ||
           (self->header && self->left == self->margin &&
            (!*title || (is_series && !matches(title, "@(*[0-9]*|" MACHINE " *)"))));
}

/* The header is the first row of text that is as wide as the times, or a row that numbers them. Any
 * row below it has times, even if they are missing; above it, rows are titles. */
static const hg_row *find_header(const hg_table *table, const hg_row *first, int margin) {
    for (const hg_row *row = table->rows; row < first; row++)
        if (row->count >= first->count)
            return row;
    if (table->end - first > 1 && matches(hg_cell(first, margin), LABELS) &&
        find_series((line){first, margin + 1, first->count - margin - 1, 0}, "") == SURE)
        return first;
    return first > table->rows && first[-1].count > margin + 1 ? first - 1 : NULL;
}

static hg_status find_times(const hg_table *table, hg_block *self) {
    const hg_row *first = table->end;
    const hg_row *end = table->end;
    for (const hg_row *row = end; row-- > table->rows;) {
        first = row->numbers > 0 ? row : first;
        self->margin = row + 1 == table->end ? row->indent : HG_MIN(self->margin, row->indent);
        end -= row + 1 == end && matches(row->cells[row->indent], TOTAL);
    }
    if (first >= end)
        return HG_OK;
    HG_REFUSE_IF(table->separator == ' ' && !table->request.rows, first,
                 "expected the counts. Without them, " HG_ROWS_IN_DOUBT);
    self->header = find_header(table, first, self->margin);
    const hg_row *widest = self->header ? self->header : first;
    self->rows = widest + (self->header != NULL);
    self->height = (int)(end - self->rows);
    self->width = widest->count;
    for (const hg_row *row = self->rows; row < end; row++)
        HG_REFUSE_IF((row->count > self->width && hg_looks_numeric(row->cells[row->count - 1])) ||
                         (int64_t)self->width * self->height > 1 << 22,
                     widest, "it has %d cells, but line %d has %d", self->width, row->line,
                     row->count);
    while (matches(hg_cell(self->header, self->width - 1), TOTAL) ||
           (self->height > 1 && is_text(line_at(self, true, self->width - 1)) &&
            !count_matches(line_at(self, true, self->width - 1), SPOILT_NUMBER)))
        self->width--;
    for (; self->width > 0 && (self->left < self->margin || starts_with_labels(self)); self->left++)
        self->width--;
    HG_REFUSE_IF(self->width > 0 &&
                     count_matches(line_at(self, false, -1), WITH_UNIT) == self->width,
                 widest,
                 "this could be a header, or times with units. Write plain numbers, or "
                 "name the times with flowshop.cells, as in B2:D5");
    HG_REFUSE_IF(self->width == 1 && self->left - self->margin > 1, widest,
                 "this is a list of operations. Give each job a row");
    return HG_OK;
}

static hg_status find_rows(const hg_table *table, hg_block *self) {
    const line titles = line_at(self, false, -1);
    int jobs = find_series(titles, MACHINE);
    int machines = HG_MAX(find_series(titles, JOB), find_series(titles, LABEL) == SURE);
    /* Before a series, the corner may name the header instead of the column below it. */
    const bool is_series = jobs == SURE || machines == SURE || find_series(titles, "") == SURE;
    for (int column = self->margin; column < self->left; column++) {
        const char *corner = hg_cell(self->header, column);
        const line names = line_at(self, true, column - self->left);
        jobs = HG_MAX(jobs, !is_series && matches(corner, JOB) ? SURE : find_series(names, JOB));
        machines = HG_MAX(machines, find_series(names, MACHINE));
        if (matches(corner, MACHINE MORE) || (is_series && *corner && is_text(names)))
            machines =
                HG_MAX(machines,
                       !is_series && matches(corner, MACHINE "?([ _]@(id|name|no))") ? SURE : SOME);
    }
    self->layout = machines == SURE ? HG_MACHINE_ROWS : HG_JOB_ROWS;
    HG_REFUSE_IF(machines == (jobs == SURE ? SURE : SOME), self->rows,
                 "by its labels, " HG_ROWS_IN_DOUBT);
    return HG_OK;
}

static hg_status refuse_doubts(const hg_table *table, const hg_block *self, const hg_instance *shop,
                               bool down) {
    const line names = line_at(self, !down, -1);
    const bool is_machine = down != (self->layout == HG_MACHINE_ROWS);
    const char *like = is_machine ? MACHINE MORE : JOB MORE;
    const int evidence = find_series(names, is_machine ? MACHINE : JOB);
    for (int i = 0; i < names.count && evidence != SURE; i++) {
        const line cells = line_at(self, down, i);
        const char *name = cell_of(names, i);
        const bool may_label = i == 0 && (down || !self->header);
        /* A first word is no evidence, but it may leave a doubt. */
        const bool may_be_ids = may_label && down && self->left == self->margin;
        const hg_hints hints = {is_machine, down, may_label, matches(name, "@(*total*|sum*)"),
                                may_be_ids && matches(name, LABEL "[!a-z]*")};
        const char *doubt = hg_doubt_times(shop, i, hints);
        if (may_be_ids && matches(name, "job[!a-z0-9]*"))
            doubt = "may hold labels, by its name";
        else if ((may_label || is_machine) && *cell_of(names, names.count - 1) &&
                 matches(name, "?(?(*[ _])" LABEL "?(.))"))
            doubt = "has no name, or one that labels have";
        else if (matches(name, TOTAL) || (evidence && !table->request.rows && !matches(name, like)))
            doubt = "is named unlike the others";
        HG_REFUSE_IF(doubt, cells.row,
                     "%s %d %s. Remove it, or name the times with flowshop.cells, as in B2:D5, "
                     "and set flowshop.rows",
                     down ? "column" : "row", down ? cells.column + 1 : cells.row->number, doubt);
    }
    return HG_OK;
}

static hg_status take_cells(const hg_table *table, const hg_cell_range *range, hg_block *self) {
    *self = (hg_block){.rows = table->rows, .left = range->left, .width = range->width};
    for (const hg_row *row = table->rows; row < table->end && row->number <= range->bottom; row++) {
        self->header = row->number < range->top ? self->rows++ : self->header;
        self->height += row->number >= range->top;
    }
    HG_REFUSE_IF(self->height > 0 && self->rows[self->height - 1].number < range->bottom,
                 self->rows + self->height - 1, "flowshop.cells goes past it");
    return HG_OK;
}

hg_status hg_read_sheet(const hg_table *table, hg_instance *shop) {
    const hg_instance_request *request = &table->request;
    hg_block self = {0};
    HG_TRY(request->cells ? take_cells(table, request->cells, &self) : find_times(table, &self));
    if (self.width < 1 || self.height < 1)
        return hg_fail(table->context, HG_BAD_INPUT, "%s holds no table of times", table->path);
    self.layout = request->rows == HG_ROWS_ARE_MACHINES ? HG_MACHINE_ROWS : HG_JOB_ROWS;
    HG_TRY(request->rows ? HG_OK : find_rows(table, &self));
    HG_TRY(hg_take_times(table, &self, shop));
    HG_TRY(request->cells ? HG_OK : refuse_doubts(table, &self, shop, false));
    return request->cells ? HG_OK : refuse_doubts(table, &self, shop, true);
}
