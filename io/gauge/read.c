/* Reads a brick piece by piece, so that the host never holds a second copy of the field. */
#include "io/gauge/formats.h"

#include <errno.h>

static void decode_run(const hg_gauge_file *file, hg_site_run run, const unsigned char *bytes,
                       hg_complex *links) {
    const size_t link_bytes = hg_site_bytes(file) / 4;
    const int reversal = file->format == HG_GAUGE_DDALPHAAMG ? 3 : 0; /* stored as t z y x */
    hg_complex *first = links + run.first_local_site * HG_COMPLEX_PER_SITE;
    for (int64_t link = 0; link < 4 * run.sites; link++)
        hg_load_link(file, bytes + link * link_bytes, first + 9 * (link ^ reversal));
}

static hg_status read_runs(hg_gauge_reader *reader, const hg_grid *piece, hg_complex *links) {
    const hg_gauge_file *file = reader->file;
    const int64_t site_bytes = (int64_t)hg_site_bytes(file);
    const int64_t runs = hg_run_count(piece);
    const int descriptor = fileno(reader->stream);
    hg_status outcome = HG_OK;
#pragma omp parallel
    {
        hg_context own; /* for this thread's message */
        hg_context_init(&own, NULL);
        hg_status status = HG_OK;
        uint32_t part[2] = {0, 0};
#pragma omp for schedule(dynamic)
        for (int64_t index = 0; index < runs; index++) {
            const hg_site_run run = hg_run_at(piece, index);
            unsigned char *bytes =
                (unsigned char *)reader->scratch + run.first_local_site * site_bytes;
            if (status == HG_OK)
                status = hg_read_at(&own, descriptor, file->offset + run.first_site * site_bytes,
                                    bytes, (size_t)(run.sites * site_bytes));
            hg_checksum_add(file, run, bytes, part);
            decode_run(file, run, bytes, links);
        }
#pragma omp critical(hg_gauge_read)
        {
            hg_checksum_merge(file, part, reader->sums);
            if (status != HG_OK)
                outcome = hg_fail(reader->context, status, "%s", own.error);
        }
    }
    return outcome;
}

static hg_status read_piece(hg_gauge_reader *reader, const hg_grid *piece, hg_complex *links) {
    switch (reader->file->format) {
    case HG_GAUGE_OPENQCD:
        return hg_read_openqcd(reader, piece, links);
    case HG_GAUGE_HIREP:
        return hg_read_hirep(reader, piece, links);
    case HG_GAUGE_BRIDGE:
        return hg_read_link_text(reader, piece, links);
    case HG_GAUGE_HDF5:
    case HG_GAUGE_NPY_DIRECTIONS_FIRST:
    case HG_GAUGE_NPY_SITES_FIRST:
        return hg_read_link_array(reader, piece, links);
    default:
        return read_runs(reader, piece, links);
    }
}

static bool has_z_fastest(const hg_gauge_file *file) {
    return file->format == HG_GAUGE_OPENQCD || file->format == HG_GAUGE_HIREP;
}

int64_t hg_largest_piece_sites(const hg_gauge_file *file, const hg_grid *grid) {
    const hg_h5_pieces pieces = hg_cut_brick(grid, has_z_fastest(file));
    int64_t first = 0;
    const hg_grid largest = hg_brick_piece(grid, &pieces, 0, &first);
    return hg_volume(largest.local);
}

/* It reads on after a broken link, since a wrong checksum is the better diagnosis. */
static hg_status read_pieces(hg_pool *pool, hg_gauge_reader *reader, hg_brick_reading *brick) {
    const hg_grid *grid = &brick->grid;
    hg_gauge_file *file = brick->file;
    const hg_h5_pieces pieces = hg_cut_brick(grid, has_z_fastest(file));
    const int64_t sites = hg_largest_piece_sites(file, grid);
    hg_complex *links = brick->piece;
    if (!brick->whole && !links)
        HG_TRY(HG_ALLOCATE(pool, HG_PINNED, links, sites * HG_COMPLEX_PER_SITE));
    HG_TRY(hg_pool_allocate(pool, HG_HOST, has_z_fastest(file) ? grid->global[2] : sites,
                            HG_COMPLEX_PER_SITE * sizeof *links, (void *)&reader->scratch));
    if (hg_only_counts(pool->context))
        return brick->sink.move(brick->sink.owner, 0, sites, links);
    reader->stream = fopen(file->path, "re");
    if (!reader->stream)
        return hg_fail(pool->context, HG_BAD_INPUT, "cannot open it: %s", strerror(errno));
    for (int64_t index = 0; index < pieces.count; index++) {
        int64_t first = 0;
        const hg_grid piece = hg_brick_piece(grid, &pieces, index, &first);
        if (brick->whole)
            links = brick->whole + first * HG_COMPLEX_PER_SITE;
        HG_TRY(read_piece(reader, &piece, links));
        hg_condition_links(&piece, file->rows, links, &brick->tally);
        file->has_open_boundary = brick->tally.zero > 0;
        if (!brick->tally.has_broken)
            HG_TRY(brick->sink.move(brick->sink.owner, first, hg_volume(piece.local), links));
    }
    return HG_OK;
}

hg_status hg_read_brick(hg_context *context, hg_brick_reading *brick) {
    hg_pool pool = {.context = context};
    hg_gauge_reader reader = {.context = context, .file = brick->file};
    const hg_status status = read_pieces(&pool, &reader, brick);
    memcpy(brick->sums, reader.sums, sizeof brick->sums);
    if (reader.stream)
        fclose(reader.stream);
    hg_pool_release(&pool);
    return status;
}

static hg_status obtain_brick(hg_context *context, hg_brick_reading *brick) {
    hg_gauge_file *file = brick->file;
    const hg_brick_reading *ready = hg_finish_gauge_ahead(file->ahead, file, &brick->grid);
    if (!ready)
        return hg_read_brick(context, brick);
    hg_log(context, "%s was read ahead", file->path);
    brick->tally = ready->tally;
    memcpy(brick->sums, ready->sums, sizeof brick->sums);
    file->has_open_boundary = ready->file->has_open_boundary;
    if (brick->tally.has_broken)
        return HG_OK;
    return brick->sink.move(brick->sink.owner, 0, hg_volume(brick->grid.local), ready->whole);
}

static hg_status read_and_check(const hg_comm *comm, const hg_grid *grid, hg_gauge_file *file,
                                hg_link_mover sink) {
    hg_context *context = comm->context;
    if (memcmp(grid->global, file->size, sizeof file->size) != 0)
        return hg_fail(context, HG_BAD_INPUT, "its extents are not the lattice's");
    hg_brick_reading brick = {.file = file, .grid = *grid, .sink = sink};
    HG_TRY(hg_agree(comm, obtain_brick(context, &brick)));
    if (hg_only_counts(context))
        return HG_OK;
    if (!comm->rehearses) {
        HG_TRY(hg_checksum_reduce(comm, file, brick.sums));
        HG_TRY(hg_verify_checksum(context, file, brick.sums));
    }
    double link_trace = 0;
    HG_TRY(hg_judge_links(comm, &brick.tally, file, &link_trace));
    return comm->rehearses ? HG_OK : hg_verify_link_trace(context, file, link_trace);
}

hg_status hg_gauge_file_read_pieces(const hg_comm *comm, const hg_grid *grid, hg_gauge_file *file,
                                    hg_link_mover sink) {
    hg_context *context = comm->context;
    if (*file->oddity)
        hg_warn(context, "%s: %s", file->path, file->oddity);
    HG_TRY(hg_fail_within(context, read_and_check(comm, grid, file, sink), "gauge file %s",
                          file->path));
    if (file->had_antiperiodic_sign)
        hg_log(context, "%s carries the quarks' antiperiodic sign in its links; it was removed",
               file->path);
    if (file->has_open_boundary)
        hg_log(context, "%s has open boundaries: the time links of its last slice are zero",
               file->path);
    return HG_OK;
}

static hg_status copy_to_array(void *array, int64_t first, int64_t sites, hg_complex *links) {
    memcpy((hg_complex *)array + first * HG_COMPLEX_PER_SITE, links,
           sites * HG_COMPLEX_PER_SITE * sizeof *links);
    return HG_OK;
}

hg_status hg_gauge_file_read(const hg_comm *comm, const hg_grid *grid, hg_gauge_file *file,
                             hg_complex *links) {
    return hg_gauge_file_read_pieces(comm, grid, file, (hg_link_mover){copy_to_array, links});
}
