#include "lattice/gauge/files.h"

#include <math.h>

typedef struct {
    const hg_gauge_file *file;
    hg_gauge *gauge;
} loading;

static hg_status take_links(void *owner, int64_t first, int64_t sites, hg_complex *links) {
    const loading *self = owner;
    self->gauge->links.open_time = self->file->has_open_boundary;
    return hg_gauge_import_sites(self->gauge, first, sites, links);
}

hg_status hg_load_gauge(hg_gauge_file *file, hg_gauge *gauge, hg_gauge_notes *measured) {
    const hg_comm *comm = gauge->comm;
    loading self = {file, gauge};
    HG_TRY(hg_gauge_file_read_pieces(comm, &gauge->grid, file, (hg_link_mover){take_links, &self}));
    gauge->links.open_time = file->has_open_boundary;
    HG_TRY(hg_gauge_refresh_all_margins(gauge));
    const bool verifies = !isnan(file->notes.plaquette) && !hg_comm_is_imagined(comm);
    hg_gauge_notes own = {0};
    if (verifies && !measured)
        measured = &own;
    if (measured)
        HG_TRY(hg_gauge_measure(gauge, &measured->plaquette, &measured->link_trace));
    if (!verifies)
        return HG_OK;
    return hg_agree(comm, hg_gauge_file_verify_plaquette(comm->context, file, measured->plaquette));
}

static hg_status give_links(void *gauge, int64_t first, int64_t sites, hg_complex *links) {
    return hg_gauge_export_sites(gauge, first, sites, links);
}

hg_status hg_save_gauge(const hg_gauge *gauge, const char *path, hg_gauge_format format,
                        const hg_gauge_notes *notes, bool replace) {
    return hg_gauge_file_write_pieces(gauge->comm, &gauge->grid, path, format, notes, replace,
                                      (hg_link_mover){give_links, (void *)gauge});
}
