/* One small text file per entry, replaced by rename, so that jobs need no lock. */
#include "core/tuning_cache.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEADING_BYTES = HG_TUNING_MAX_KEY_BYTES + 1024, TEXT_BYTES = HEADING_BYTES + 512 };

typedef struct {
    char heading[HEADING_BYTES]; /* the machine and the key */
    char path[PATH_MAX];
} entry;

/* FNV-1a. */
static uint64_t hash(const char *text) {
    uint64_t value = 0xcbf29ce484222325U;
    for (; *text; text++)
        value = (value ^ (unsigned char)*text) * 0x100000001b3U;
    return value;
}

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* Without its digits, so that the nodes of one cluster share their entries. */
static void describe_host(char *name, size_t bytes) {
    if (gethostname(name, bytes) != 0)
        name[0] = '\0';
    name[bytes - 1] = '\0';
    char *kept = name;
    for (const char *letter = name; *letter; letter++)
        if (!isdigit((unsigned char)*letter))
            *kept++ = *letter;
    *kept = '\0';
}

static void describe_processor(char *line, int bytes) {
    FILE *file = fopen("/proc/cpuinfo", "r");
    bool found = false;
    while (file && !found && fgets(line, bytes, file))
        found = strncmp(line, "model name", strlen("model name")) == 0;
    line[found ? strcspn(line, "\n") : 0] = '\0';
    if (file)
        fclose(file);
}

static bool locate(const hg_context *context, const char *key, int count, entry *found) {
    if (count < 0 || count > HG_TUNING_MAX_VALUES || strlen(key) >= HG_TUNING_MAX_KEY_BYTES)
        return false;
    char host[256];
    char processor[256];
    describe_host(host, sizeof host);
    describe_processor(processor, sizeof processor);
    snprintf(found->heading, sizeof found->heading, "%s\n%s\n%s\n%s\n", host, processor,
             context->device.name, key);

    static const char *const places[][2] = {
        {"HALOGRID_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/halogrid"}, {"HOME", "/.cache/halogrid"}};
    for (int i = 0; i < HG_COUNT_OF(places); i++) {
        const char *base = setting(places[i][0]);
        if (base)
            return snprintf(found->path, sizeof found->path, "%s%s/%016" PRIx64 ".tuning", base,
                            places[i][1], hash(found->heading)) < (int)sizeof found->path;
    }
    return false;
}

static void format_entry(const entry *place, const int *values, int count, char text[TEXT_BYTES]) {
    size_t used = (size_t)snprintf(text, TEXT_BYTES, "%s", place->heading);
    for (int i = 0; i < count; i++)
        used += (size_t)snprintf(text + used, TEXT_BYTES - used, "%d ", values[i]);
    snprintf(text + used, TEXT_BYTES - used, "\n%016" PRIx64 "\n", hash(text));
}

bool hg_tuning_load(const hg_context *context, const char *key, int *values, int count) {
    entry place;
    FILE *file = locate(context, key, count, &place) ? fopen(place.path, "r") : NULL;
    if (!file)
        return false;
    char text[TEXT_BYTES] = "";
    const size_t length = fread(text, 1, sizeof text - 1, file);
    fclose(file);

    int parsed[HG_TUNING_MAX_VALUES] = {0};
    char *next = text + HG_MIN(length, strlen(place.heading));
    for (int i = 0; i < count; i++)
        parsed[i] = (int)strtol(next, &next, 10);

    /* An entry is intact if storing its values would write the same text, checksum included. */
    char expected[TEXT_BYTES];
    format_entry(&place, parsed, count, expected);
    if (strcmp(text, expected) != 0)
        return false;
    memcpy(values, parsed, (size_t)count * sizeof *values);
    return true;
}

/* A failure shows when the entry is opened. */
static void make_parent_directories(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, 0777);
        *slash = '/';
    }
}

void hg_tuning_store(const hg_context *context, const char *key, const int *values, int count) {
    entry place;
    if (!locate(context, key, count, &place))
        return;
    make_parent_directories(place.path);
    char draft[PATH_MAX + 8];
    snprintf(draft, sizeof draft, "%s.XXXXXX", place.path);
    const int descriptor = mkstemp(draft);
    if (descriptor < 0)
        return;
    char text[TEXT_BYTES];
    format_entry(&place, values, count, text);
    const bool written = write(descriptor, text, strlen(text)) == (ssize_t)strlen(text);
    if (close(descriptor) != 0 || !written || rename(draft, place.path) != 0)
        (void)unlink(draft);
}
