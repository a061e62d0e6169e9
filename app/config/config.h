/* A config: every key's value, and where it came from. app/config/sections/ declares the keys.
 * A key is named here by the address of its field, as in hg_config_has(config,
 * &config->quark.mass). Nothing here is collective. */
#ifndef HG_APP_CONFIG_CONFIG_H
#define HG_APP_CONFIG_CONFIG_H

#include "app/config/sections.h"

/* A keyword is stored as its index among the key's choices. Several sections have these. */
enum { HG_CONFIG_DOUBLE, HG_CONFIG_SINGLE };

enum { HG_MAX_KEYS = 160, HG_MAX_NAMED = 256, HG_MAX_LABEL = 32, HG_FROM_COMMAND_LINE = -1 };
enum { HG_CONFIG_MEBIBYTES = 1 }; /* the longest file */

typedef struct {
    int line;          /* where it was given, or HG_FROM_COMMAND_LINE; 0 if it was not */
    bool has_value;    /* given, by default, or filled in by the task; not auto */
    bool only_default; /* its section is no quark or source itself, and only serves named ones */
    char chosen[96];   /* what auto came to */
} hg_key_state;

/* A key without a value, or set to auto, is zero, NULL or an empty list.
 *
 * A named section, such as [quark light], is a config of its own: the whole config, but with the
 * values that the section gives. Only the keys that such a section may hold are kept current in it.
 */
typedef struct hg_config {
#define HG_SECTION_FIELD(section) hg_##section##_keys section;
    HG_EACH_SECTION(HG_SECTION_FIELD)
#undef HG_SECTION_FIELD

    const char *name; /* of the file, for messages */
    hg_key_state states[HG_MAX_KEYS];

    struct hg_config *named; /* in the file's order; a named section has none */
    int named_count;
    const struct hg_section *family; /* of a named section; otherwise NULL */
    const char *label;               /* its name, such as "light"; otherwise NULL */
} hg_config;

/* Parses `text`, which it cuts up and points into, then `settings` of the form section.key=value,
 * and fills in defaults. All errors make one HG_BAD_INPUT message. With `warn`, keys that the task
 * ignores are logged. */
hg_status hg_config_parse(hg_pool *pool, const char *name, char *text, hg_words settings, bool warn,
                          hg_config *config);

/* A copy whose keys may be changed. Lists and texts are shared. */
hg_status hg_config_copy(hg_pool *pool, const hg_config *config, hg_config *copy);

bool hg_config_has(const hg_config *config, const void *field);

/* Whether the key has a value, and the task reads it. */
bool hg_config_uses(const hg_config *config, const void *field);

/* Visits the sections that make quarks or sources, as `family` is "quark" or "source": the unnamed
 * one unless it only holds defaults, and then the named ones. Start with NULL; NULL is the end. */
hg_config *hg_config_next_member(const hg_config *config, const char *family,
                                 const hg_config *last);

/* The named section, in any letter case, or NULL. */
hg_config *hg_config_find_named(const hg_config *config, const char *family, const char *label);

/* The key's name, such as quark.kappa or quark.light.kappa. */
typedef struct {
    char text[112];
} hg_key_name;
hg_key_name hg_config_key_name(const hg_config *config, const void *field);

/* Parses `text` as the key's value. */
hg_status hg_config_set(hg_pool *pool, hg_config *config, void *field, const char *text);

/* Says that the task has stored a value in `field`, such as the size that a file states. */
void hg_config_filled(hg_config *config, const void *field);

/* Records what auto came to, for the comments of /input and for `check`. */
void hg_config_chose(hg_config *config, const void *field, const char *format, ...) HG_PRINTF(3);
void hg_config_chose_list(hg_config *config, const void *field, int count, const int *values);

/* Records "FILE line N: section.key: <text>". Callers use hg_config_fail, which is HG_BAD_INPUT. */
void hg_config_set_error(hg_context *context, const hg_config *config, const void *field,
                         const char *format, ...) HG_PRINTF(4);
#define hg_config_fail(context, config, field, ...)                                                \
    (hg_config_set_error(context, config, field, __VA_ARGS__), HG_BAD_INPUT)

/* The keys that the task uses, with defaults filled in, as a config. Free `*text`. */
hg_status hg_config_format(hg_context *context, const hg_config *config, char **text);

/* HG_BAD_INPUT, naming the key and both values, if the two would give different answers. */
hg_status hg_config_compare_physics(hg_context *context, const hg_config *config,
                                    const hg_config *stored);

/* Prints every key with its type, default and meaning. */
void hg_print_keys(FILE *out);

#endif
