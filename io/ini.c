#include "io/ini.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <string.h>

static const char BLANKS[] = " \t";

typedef struct {
    const hg_ini_visitor *visitor;
    char *rest, *line;
    int number;
    bool understood;
} line_source;

hg_status hg_read_text(hg_pool *pool, const char *path, char **text) {
    enum { MAX_BYTES = 1 << 20 };
    hg_context *context = pool->context;
    HG_TRY(hg_pool_allocate(pool, HG_HOST, MAX_BYTES + 2, 1, (void *)text));
    FILE *file = fopen(path, "rb");
    if (!file)
        return hg_fail(context, HG_BAD_INPUT, "cannot open %s: %s", path, strerror(errno));
    const size_t bytes = fread(*text, 1, MAX_BYTES + 1, file);
    const int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error)
        return hg_fail(context, HG_BAD_INPUT, "cannot read %s: %s", path, strerror(error));
    if (strlen(*text) != bytes)
        return hg_fail(context, HG_BAD_INPUT,
                       "%s is binary or UTF-16, not plain text. Save a config as UTF-8", path);
    if (bytes > MAX_BYTES)
        return hg_fail(context, HG_BAD_INPUT, "%s is longer than the limit of 1 MiB", path);
    return HG_OK;
}

static char *trim(char *text) {
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length > 0 && strchr(BLANKS, text[length - 1]))
        text[--length] = '\0';
    return text;
}

/* Text pasted from a web page or a document has no-break spaces. Changes those among the first
 * `length` bytes, and in the blanks that follow them. */
static void make_spaces_plain(char *text, size_t length) {
    for (size_t i = 0; text[i]; i++) {
        if (text[i] == '\xC2' && text[i + 1] == '\xA0')
            text[i] = text[i + 1] = ' ';
        if (i >= length && !strchr(BLANKS, text[i]))
            return;
    }
}

static bool is_blank_or_comment(const char *text) {
    return strchr("#;", text[strspn(text, BLANKS)]) != NULL;
}

/* inih's buffer is short, it takes an indented line to continue a value, and it reports only its
 * first error. So it sees the unindented start of each line, and values come from the original. */
static char *next_line(char *buffer, int size, void *stream) {
    line_source *source = stream;
    if (!source->understood)
        source->visitor->malformed(source->visitor->user, source->number, source->line);
    source->understood = true;
    if (!*source->rest)
        return NULL;
    char *line = source->rest;
    char *end = line + strcspn(line, "\r\n");
    source->rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
    *end = '\0';
    make_spaces_plain(line, strcspn(line, "=:") + 1);
    source->line = line = trim(line);
    source->number++;
    const char *heading_end = line[0] == '[' ? strchr(line, ']') : NULL;
    source->understood = is_blank_or_comment(heading_end ? heading_end + 1 : line);
    snprintf(buffer, (size_t)size, "%.*s\n", size - 3, line);
    return buffer;
}

static int take_entry(void *user, const char *section, const char *key, const char *value) {
    line_source *source = user;
    char *separator = strpbrk(source->line, "=:");
    if (!key || !value || !separator || !*key)
        return 1;
    char heading[64];
    snprintf(heading, sizeof heading, "%s", section);
    source->understood = true;
    source->visitor->entry(source->visitor->user, source->number, trim(heading), key,
                           separator + 1);
    return 1;
}

void hg_ini_parse(char *text, const hg_ini_visitor *visitor) {
    static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
    line_source source = {.visitor = visitor, .understood = true};
    source.rest = strncmp(text, BYTE_ORDER_MARK, 3) == 0 ? text + 3 : text;
    (void)ini_parse_stream(next_line, &source, take_entry, &source); /* next_line reports errors */
}

static bool starts_comment(const char *mark, bool is_path) {
    if (strchr(BLANKS, mark[-1]))
        return true;
    if (is_path)
        return strchr(BLANKS, mark[1]) != NULL;
    const char *next = mark + 1 + strspn(mark + 1, " \t+-.");
    return *mark == '#' || !isdigit((unsigned char)*next);
}

void hg_ini_cut_comment(char *value, bool is_path) {
    make_spaces_plain(value, is_path ? 0 : strlen(value));
    char *start = value + strspn(value, BLANKS);
    char *closing = *start == '"' || *start == '\'' ? strchr(start + 1, *start) : NULL;
    for (char *c = closing ? closing : start; *c; c++)
        if ((*c == '#' || *c == ';') && (c == start || closing || starts_comment(c, is_path))) {
            *c = '\0';
            return;
        }
}

char *hg_ini_unquote(char *value) {
    value = trim(value);
    const size_t length = strlen(value);
    if (length < 2 || !strchr("\"'", value[0]) || strchr(value + 1, value[0]) != value + length - 1)
        return value;
    value[length - 1] = '\0';
    return value + 1;
}
