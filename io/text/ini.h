/* INI text as people write it: any line ending, indentation and line length. Not collective. */
#ifndef HG_IO_TEXT_INI_H
#define HG_IO_TEXT_INI_H

#include "core/device/pool.h"

typedef struct {
    /* `value` is the rest of the line, comment included. It points into the text. */
    void (*entry)(void *user, int line, const char *section, const char *key, char *value);
    void (*heading)(void *user, int line, const char *section);
    void (*malformed)(void *user, int line, const char *text);
    void *user;
} hg_ini_visitor;

/* Reads a text file into a string without a byte-order mark. */
hg_status hg_read_text(hg_pool *pool, const char *path, int max_mebibytes, char **text);

/* Visits every line that is no comment or blank. Cuts `text` into lines. */
void hg_ini_parse(char *text, const hg_ini_visitor *visitor);

/* Cuts off a comment that begins with # or ; outside quotes. The mark stays where it may be data:
 * inside a path (conf#1), or between numbers (0.1;0.2). */
void hg_ini_cut_comment(char *value, bool is_path);

/* The quote that closes the one at `text`, or NULL. A doubled quote does not. */
char *hg_closing_quote(char *text);

/* Removes surrounding blanks, in place. */
char *hg_trim(char *text);

/* The same, and then surrounding quotes. Within them, a doubled quote is one. */
char *hg_ini_unquote(char *value);

#endif
