#include "io/flowshop/text.h"

#include "io/text/ini.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MAX_MEBIBYTES = 16 };

const char *hg_cell(const hg_row *row, int column) {
    return row && column >= 0 && column < row->count ? row->cells[column] : "";
}

bool hg_looks_numeric(const char *cell) {
    return cell[strspn(cell, "0123456789+-.,eE ")] == '\0' && strpbrk(cell, "0123456789") &&
           !isalpha((unsigned char)*cell);
}

static hg_status parse_time(const hg_table *table, const hg_row *row, int column, double *time) {
    const char *cell = hg_cell(row, column);
    HG_REFUSE_IF(!*cell, row,
                 "the time in column %d is missing. Write 0 where a job skips a machine",
                 column + 1);
    char number[64];
    snprintf(number, sizeof number, "%s", cell);
    char *mark = strpbrk(number, ".,");
    HG_REFUSE_IF(mark && *number != '0' && strlen(mark + 1) == 3 && !strpbrk(mark, "eE"), row,
                 "'%s' could be a fraction or thousands. Write digits", cell);
    if (mark)
        *mark = '.';
    HG_REFUSE_IF(strlen(cell) >= sizeof number || hg_parse_real(table->context, number, time), row,
                 "'%.40s' in column %d is not a time. Write a whole number", cell, column + 1);
    HG_REFUSE_IF(*time < 0, row, "the time %s is negative", cell);
    HG_REFUSE_IF(*time != floor(*time), row, "the time %s is not a whole number. Use a finer unit",
                 cell);
    return HG_OK;
}

hg_status hg_take_times(const hg_table *table, const hg_block *block, hg_instance *shop) {
    static const char *const LAYOUTS[] = {"a row for each machine", "a row for each job",
                                          "pairs of machine and time"};
    const hg_instance_request *limits = &table->request;
    const bool turned = block->layout == HG_MACHINE_ROWS;
    const int extents[] = {block->height, block->width};
    *shop = (hg_instance){extents[turned], extents[!turned], .layout = LAYOUTS[block->layout]};
    HG_REFUSE_IF(shop->jobs > limits->max_jobs || shop->machines > limits->max_machines,
                 block->rows,
                 "there are %d jobs and %d machines; the limits are %d jobs and %d machines",
                 shop->jobs, shop->machines, limits->max_jobs, limits->max_machines);
    HG_TRY(HG_ALLOCATE(table->pool, HG_HOST, shop->names[turned], block->height));
    HG_TRY(HG_ALLOCATE(table->pool, HG_HOST, shop->names[!turned], block->width));
    HG_TRY(HG_ALLOCATE(table->pool, HG_HOST, shop->times, block->height * block->width));
    for (int i = 0, total = 0; i < block->height; i++)
        for (int k = 0; k < block->width; k++) {
            const hg_row *row = block->rows + i;
            const int place = block->layout == HG_PAIRS ? 2 * k + 1 : k;
            const int column = place + (block->left < 0 ? row->indent : block->left);
            double time = 0;
            HG_TRY(parse_time(table, row, column, &time));
            HG_REFUSE_IF(time > limits->max_total - total, row,
                         "the time %s is too large: all times may add up to %d", row->cells[column],
                         limits->max_total);
            total += shop->times[turned ? k * block->height + i : i * block->width + k] = (int)time;
            shop->names[turned][i] = hg_cell(row, block->left - 1);
            shop->names[!turned][k] = hg_cell(block->header, column);
        }
    return HG_OK;
}

/* The separator that stands most often before a number. Titles and labels hold few of those. */
static char find_separator(const char *text) {
    static const char SEPARATORS[] = ";\t,| ";
    enum { SPACE = sizeof SEPARATORS - 2 };
    int counts[SPACE + 1] = {0};
    for (const char *gap = text; *(gap += strcspn(gap, SEPARATORS));) {
        const size_t length = strspn(gap, ";\t,| \"");
        int kind = 0;
        while (!memchr(gap, SEPARATORS[kind], length))
            kind++;
        const bool follows_digit = gap > text && isdigit((unsigned char)gap[-1]);
        gap += length;
        counts[kind] += isdigit((unsigned char)*gap) && (kind != SPACE || follows_digit);
    }
    int best = 0;
    for (int kind = 1; kind <= SPACE; kind++)
        best = counts[kind] > counts[best] ? kind : best;
    /* Decimal commas, one in each number, outnumber the separator between the numbers. */
    for (int kind = 1; kind >= 0; kind--)
        best = SEPARATORS[best] == ',' && 2 * counts[kind] >= counts[best] ? kind : best;
    const bool mixes_blanks = SEPARATORS[best] == '\t' && counts[SPACE] > 0;
    return counts[best] && !mixes_blanks ? SEPARATORS[best] : ' ';
}

/* Cuts off the first cell, counts the line breaks that it passes, and says whether more follow. */
static bool next_cell(char **rest, char separator, int *line, char **cell) {
    const char stops[] = {'\r', '\n', separator, separator == ' ' ? '\t' : '\0', '\0'};
    char *start = *rest + strspn(*rest, separator == '\t' ? " " : " \t");
    char *quote = *start == '"' ? hg_closing_quote(start) : NULL;
    const bool is_quoted = quote && (quote[1] == ' ' || strchr(stops, quote[1]));
    char *stop = is_quoted ? quote + strcspn(quote, stops) : start + strcspn(start, stops);
    *rest = stop + (stop[0] == '\r' && stop[1] == '\n' ? 2 : *stop != '\0');
    for (const char *c = start; c < *rest; c++)
        *line += *c == '\n' || (*c == '\r' && c[1] != '\n');
    const bool has_more = !strchr("\r\n", *stop);
    *(is_quoted ? quote : stop) = '\0';
    *cell = hg_trim(start + is_quoted);
    return has_more;
}

hg_status hg_table_read(hg_table *table) {
    char *text = NULL;
    char **cells = NULL;
    HG_TRY(hg_read_long_text(table->pool, table->path, MAX_MEBIBYTES, &text));
    const char separator = table->separator = find_separator(text);
    size_t lines = 1;
    size_t gaps = 0;
    for (const char *c = text; *c; c++) {
        lines += *c == '\r' || *c == '\n';
        gaps += *c == separator || *c == '\t';
    }
    HG_TRY(HG_ALLOCATE(table->pool, HG_HOST, table->rows, lines));
    HG_TRY(HG_ALLOCATE(table->pool, HG_HOST, cells, lines + gaps));
    table->end = table->rows;
    for (int line = 1, number = 1; *text; number++) {
        const char *start = text + strspn(text, " \t");
        if (*start == '#' && (separator == ' ' || start[1] == ' ')) /* not a spreadsheet's #N/A */
            text += strcspn(text, "\r\n");
        hg_row row = {.line = line, .number = number, .cells = cells};
        for (int column = 0, has_more = true; has_more; column++) {
            has_more = next_cell(&text, separator, &line, &cells[column]);
            row.indent += !row.count && !*cells[column];
            row.count = *cells[column] ? column + 1 : row.count;
            row.numbers += hg_looks_numeric(cells[column]);
        }
        cells += row.count;
        if (row.count > 0)
            *table->end++ = row;
    }
    return HG_OK;
}
