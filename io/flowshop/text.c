#include "io/flowshop/text.h"

#include "io/text/ini.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MAX_MEBIBYTES = 16 };

hg_lines hg_turn(hg_lines all) {
    return (hg_lines){all.header,        all.rows,         all.left,      all.length, all.count,
                      !all.are_machines, !all.are_columns, all.are_pairs, all.times};
}

hg_cell hg_at(hg_lines all, int line, int i) {
    const int down = all.are_columns ? i : line;
    const int across = all.are_columns ? line : all.are_pairs ? 2 * i + 1 : i;
    const hg_row *row = down < 0 ? all.header : all.rows + down;
    const int column = (all.left < 0 ? row->indent : all.left) + across;
    return (hg_cell){row, column, column >= 0 && column < row->count ? row->cells[column] : ""};
}

bool hg_looks_numeric(const char *cell) {
    return cell[strspn(cell, "0123456789+-.,eE ")] == '\0' && strpbrk(cell, "0123456789") &&
           !isalpha((unsigned char)*cell);
}

static hg_status parse_time(const hg_table *table, hg_cell cell, int total, int32_t *time) {
    HG_REFUSE_IF(!*cell.text, cell.row,
                 "the time in column %d is missing. Write 0 where a job skips a machine",
                 cell.column + 1);
    char number[64];
    double value = 0;
    const bool is_cut = snprintf(number, sizeof number, "%s", cell.text) >= (int)sizeof number;
    char *mark = strpbrk(number, ".,");
    if (mark)
        *mark = '.';
    HG_REFUSE_IF(mark && *number != '0' && strlen(mark + 1) == 3 && !strpbrk(mark, "eE"), cell.row,
                 "'%s' could be a fraction or thousands. Write digits", cell.text);
    HG_REFUSE_IF(is_cut || hg_parse_real(table->context, number, &value), cell.row,
                 "'%.40s' in column %d is not a time. Write a whole number", cell.text,
                 cell.column + 1);
    HG_REFUSE_IF(value < 0 || value != floor(value), cell.row, "the time %s is %s", cell.text,
                 value < 0 ? "negative" : "not a whole number. Use a finer unit");
    HG_REFUSE_IF(value > table->request.max_total - total, cell.row,
                 "the time %s is too large: all times may add up to %d", cell.text,
                 table->request.max_total);
    *time = (int32_t)value;
    return HG_OK;
}

hg_status hg_take_times(const hg_table *table, hg_lines all, hg_instance *shop) {
    const hg_instance_request *limits = &table->request;
    const hg_lines jobs = all.are_machines ? hg_turn(all) : all;
    const char *layout = jobs.are_columns ? "a row for each machine" : "a row for each job";
    *shop = (hg_instance){jobs.count, jobs.length,
                          .layout = all.are_pairs ? "pairs of machine and time" : layout};
    HG_REFUSE_IF(shop->jobs > limits->max_jobs || shop->machines > limits->max_machines, all.rows,
                 "there are %d jobs and %d machines; the limits are %d jobs and %d machines",
                 shop->jobs, shop->machines, limits->max_jobs, limits->max_machines);
    HG_TRY(HG_ALLOCATE(table->pool, HG_HOST, shop->names[0], shop->jobs));
    HG_TRY(HG_ALLOCATE(table->pool, HG_HOST, shop->names[1], shop->machines));
    HG_TRY(HG_ALLOCATE(table->pool, HG_HOST, shop->times, shop->jobs * shop->machines));
    for (int i = 0, total = 0; i < shop->jobs * shop->machines; total += shop->times[i++]) {
        const int job = i / shop->machines;
        const int machine = i % shop->machines;
        HG_TRY(parse_time(table, hg_at(jobs, job, machine), total, &shop->times[i]));
        shop->names[0][job] = hg_at(jobs, job, -1).text;
        shop->names[1][machine] = hg_at(jobs, -1, machine).text;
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
    HG_TRY(hg_read_text(table->pool, table->path, MAX_MEBIBYTES, &text));
    const char separator = table->separator = find_separator(text);
    size_t lines = 1;
    size_t gaps = 0;
    for (const char *c = text; *c; c++) {
        lines += *c == '\r' || *c == '\n';
        gaps += *c == separator || *c == '\t';
    }
    HG_TRY(HG_ALLOCATE(table->pool, HG_HOST, table->rows, 1 + lines + 3)); /* with the empty ones */
    HG_TRY(HG_ALLOCATE(table->pool, HG_HOST, cells, lines + gaps));
    table->end = ++table->rows;
    for (int line = 1, number = 1; *text; number++) {
        const char *start = text + strspn(text, " \t");
        /* Skips comments and Markdown's fences, but not a spreadsheet's #N/A. */
        if ((*start == '#' && (separator == ' ' || start[1] == ' ')) || strspn(start, "`") >= 3)
            text += strcspn(text, "\r\n");
        hg_row row = {.line = line, .number = number, .cells = cells};
        for (int column = 0, has_more = true; has_more; column++) {
            has_more = next_cell(&text, separator, &line, &cells[column]);
            row.indent += !row.count && !*cells[column];
            row.count = *cells[column] ? column + 1 : row.count;
            row.numbers += hg_looks_numeric(cells[column]);
        }
        cells += row.count;
        if (row.count == 0)
            continue;
        if (table->end == table->rows || row.indent < table->margin)
            table->margin = row.indent;
        *table->end++ = row;
    }
    return HG_OK;
}
