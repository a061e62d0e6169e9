#include "io/text/ini.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <string.h>
#include <sys/stat.h>

static const char BLANKS[] = " \t";

hg_status hg_read_text(hg_pool *pool, const char *path, int max_mebibytes, char **text) {
    hg_context *context = pool->context;
    struct stat about; /* a pipe does not tell its length */
    const bool has_length = stat(path, &about) == 0 && S_ISREG(about.st_mode) && about.st_size > 0;
    const size_t room = 1 + HG_MIN(has_length ? about.st_size : INT32_MAX, max_mebibytes << 20);
    HG_TRY(HG_ALLOCATE(pool, HG_HOST, *text, room + 1));
    FILE *file = fopen(path, "rb");
    if (!file)
        return hg_fail(context, HG_BAD_INPUT, "cannot open %s: %s", path, strerror(errno));
    const size_t bytes = fread(*text, 1, room, file);
    const char *failure = ferror(file) ? strerror(errno) : NULL;
    fclose(file);
    if (failure)
        return hg_fail(context, HG_BAD_INPUT, "cannot read %s: %s", path, failure);
    if (strlen(*text) != bytes)
        return hg_fail(context, HG_BAD_INPUT,
                       "%s is binary or UTF-16, not plain text. Save it as text in UTF-8", path);
    if (bytes == room)
        return hg_fail(context, HG_BAD_INPUT,
                       "%s is longer than the limit of %d MiB, or still grows", path,
                       max_mebibytes);
    *text += strncmp(*text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; /* a byte-order mark */
    return HG_OK;
}

char *hg_trim(char *text) {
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

typedef struct {
    char section[64], key[INI_MAX_LINE];
} line_meaning;

static int note_meaning(void *user, const char *section, const char *key, const char *value) {
    (void)value;
    line_meaning *meaning = user;
    snprintf(meaning->section, sizeof meaning->section, "%s", section);
    if (*key)
        snprintf(meaning->key, sizeof meaning->key, "%s", key);
    return 1;
}

/* inih gets one line at a time, since it reports only its first error. An entry without a key
 * follows, which makes it tell of a heading. As most builds of it cut lines at 200 bytes, it sees
 * a line's start, and the value is taken from the line itself. */
static void visit_line(char *line, int number, char section[64], const hg_ini_visitor *visitor) {
    char start[INI_MAX_LINE];
    line_meaning meaning = {"", ""};
    snprintf(start, sizeof start, "%.*s\n=", INI_MAX_LINE - 4, line);
    const bool is_valid = ini_parse_string(start, note_meaning, &meaning) == 0;
    if (is_valid && *meaning.key) {
        visitor->entry(visitor->user, number, section, meaning.key, strpbrk(line, "=:") + 1);
        return;
    }
    if (*meaning.section) {
        snprintf(section, sizeof meaning.section, "%s", hg_trim(meaning.section));
        visitor->heading(visitor->user, number, section);
    }
    if (!is_blank_or_comment(*meaning.section ? strchr(line, ']') + 1 : line))
        visitor->malformed(visitor->user, number, line);
}

void hg_ini_parse(char *text, const hg_ini_visitor *visitor) {
    char section[64] = "";
    for (int number = 1; *text; number++) {
        char *line = text;
        char *end = line + strcspn(line, "\r\n");
        text = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
        *end = '\0';
        make_spaces_plain(line, strcspn(line, "=:") + 1);
        visit_line(hg_trim(line), number, section, visitor);
    }
}

static bool starts_comment(const char *mark, bool is_path) {
    if (strchr(BLANKS, mark[-1]))
        return true;
    if (is_path)
        return strchr(BLANKS, mark[1]) != NULL;
    const char *next = mark + 1 + strspn(mark + 1, " \t+-.");
    return *mark == '#' || !isdigit((unsigned char)*next);
}

char *hg_closing_quote(char *text) {
    if (*text != '"' && *text != '\'')
        return NULL;
    char *quote = strchr(text + 1, *text);
    while (quote && quote[1] == *text)
        quote = strchr(quote + 2, *text);
    return quote;
}

void hg_ini_cut_comment(char *value, bool is_path) {
    make_spaces_plain(value, is_path ? 0 : strlen(value));
    char *start = value + strspn(value, BLANKS);
    char *closing = hg_closing_quote(start);
    for (char *c = closing ? closing : start; *c; c++)
        if ((*c == '#' || *c == ';') && (c == start || closing || starts_comment(c, is_path))) {
            *c = '\0';
            return;
        }
}

char *hg_ini_unquote(char *value) {
    value = hg_trim(value);
    const char *closing = hg_closing_quote(value);
    if (!closing || closing[1])
        return value;
    char *end = value + 1;
    for (const char *c = value + 1; c < closing; c += *c == *value ? 2 : 1)
        *end++ = *c;
    *end = '\0';
    return value + 1;
}
