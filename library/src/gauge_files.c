/* Gauge fields from and to files. */
#include "lattice/gauge/files.h"
#include "library/src/gauge.h"

#include <stdio.h>
#include <string.h>

static const char *verify_choice(int index) {
    static const char *const NAMES[] = {
        [HG_VERIFY_ALL] = "all", [HG_VERIFY_CHECKSUM] = "checksum", [HG_VERIFY_NONE] = "none"};
    return index < HG_COUNT_OF(NAMES) ? NAMES[index] : NULL;
}

static const char *saved_format_choice(int index) {
    return index <= HG_GAUGE_HDF5 ? hg_gauge_format_choice(index + 1) : NULL;
}

/* Not collective. `word` need not end within its `room`. */
static hg_status choose(hg_context *core, const char *what, const char *word, size_t room,
                        const char *(*choice)(int index), int *index) {
    char known[256] = "";
    for (*index = 0; choice(*index); ++*index) {
        const size_t length = strlen(known);
        if (strncmp(word, choice(*index), room) == 0)
            return HG_OK;
        snprintf(known + length, sizeof known - length, " %s", choice(*index));
    }
    return hg_fail(core, HG_BAD_INPUT, "%s is '%.*s', but it must be one of:%s", what, (int)room,
                   word, known);
}

typedef struct {
    halogrid_context *context;
    const char *path;
    const halogrid_gauge_options *options;
} request;

static hg_status load(hg_gauge *field, void *user) {
    const request *given = user;
    const hg_comm *comm = &given->context->comm;
    hg_context *core = comm->context;
    halogrid_gauge_options o;
    HG_TRY(hg_require(comm, given->path != NULL, "`path` is NULL"));
    HG_TRY(HG_ADOPT(comm, gauge_options, given->options, &o));
    int format = 0;
    int verify = 0;
    HG_TRY(choose(core, "format", o.format, sizeof o.format, hg_gauge_format_choice, &format));
    HG_TRY(choose(core, "verify", o.verify, sizeof o.verify, verify_choice, &verify));
    const bool has_size = o.size[0] || o.size[1] || o.size[2] || o.size[3];
    const hg_gauge_reading reading = {has_size ? o.size : NULL, format, (hg_gauge_verify)verify};
    hg_gauge_file file;
    hg_grid grid;
    HG_TRY(hg_agree(comm, hg_gauge_file_probe_as(core, given->path, &reading, &file)));
    const double kind[] = {file.size[0], file.size[1], file.size[2], file.size[3], file.format};
    HG_TRY(hg_check_same(comm, "the gauge file", kind, HG_COUNT_OF(kind)));
    HG_TRY(hg_make_grid(given->context, file.size, o.ranks, &grid));
    HG_TRY(hg_gauge_create(comm, &grid, field));
    return hg_load_gauge(&file, field, NULL);
}

halogrid_status halogrid_gauge_load(halogrid_context *context, const char *path,
                                    const halogrid_gauge_options *options, halogrid_gauge **gauge) {
    if (gauge)
        *gauge = NULL;
    request given = {context, path, options};
    return hg_is_usable(context) ? hg_public(hg_make_gauge(context, load, &given, gauge))
                                 : HALOGRID_BAD_INPUT;
}

static hg_status save(const hg_gauge *field, const char *path, const char *name, bool overwrite) {
    const hg_comm *comm = field->comm;
    int format = 0;
    HG_TRY(hg_require(comm, path != NULL, "`path` is NULL"));
    HG_TRY(hg_agree(comm, choose(comm->context, "format", name, strlen(name) + 1,
                                 saved_format_choice, &format)));
    HG_TRY(hg_check_same(comm, "`format` and `overwrite`", (double[]){format, overwrite}, 2));
    hg_gauge_notes notes = hg_gauge_notes_make("saved by libhalogrid");
    HG_TRY(hg_gauge_measure(field, &notes.plaquette, &notes.link_trace));
    return hg_save_gauge(field, path, (hg_gauge_format)format, &notes, overwrite);
}

halogrid_status halogrid_gauge_save(halogrid_gauge *gauge, const char *path, const char *format,
                                    int overwrite) {
    return gauge ? hg_public(save(&gauge->field, path, format ? format : "nersc", overwrite))
                 : HALOGRID_BAD_INPUT;
}
