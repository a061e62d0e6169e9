/* Reads a brick piece by piece, so that the host never holds a second copy of the field. */
#include "io/gauge/formats.h"

#include <errno.h>

HG_SITE void decode_reals(const unsigned char *bytes, int count, int real_bytes, bool big_endian,
                          double *reals) {
    for (int i = 0; i < count; i++)
        reals[i] = hg_load_real(bytes + (ptrdiff_t)i * real_bytes, real_bytes, big_endian);
}

/* `bytes` may be the end of the run's own links. Each encoding gets a loop that is vectorised. */
static void decode_run(const hg_gauge_file *file, hg_site_run run, const unsigned char *bytes,
                       hg_complex *links) {
    const size_t site_bytes = hg_site_bytes(file);
    const int link_reals = 6 * file->rows;
    const int reversal = file->format == HG_GAUGE_DDALPHAAMG ? 3 : 0; /* stored as t z y x */
    double reals[2 * HG_COMPLEX_PER_SITE] = {0};
    for (int64_t site = 0; site < run.sites; site++, bytes += site_bytes) {
        if (file->real_bytes == 8 && file->big_endian)
            decode_reals(bytes, 4 * link_reals, 8, true, reals);
        else if (file->real_bytes == 8)
            decode_reals(bytes, 4 * link_reals, 8, false, reals);
        else if (file->big_endian)
            decode_reals(bytes, 4 * link_reals, 4, true, reals);
        else
            decode_reals(bytes, 4 * link_reals, 4, false, reals);
        for (int64_t mu = 0; mu < 4; mu++) /* of two rows, the third is made later */
            memcpy(links + 9 * (4 * site + (mu ^ reversal)), reals + mu * link_reals,
                   9 * sizeof *links);
    }
}

/* A thread takes a run from the file to the finished links while it is in the cache. */
static hg_status read_runs(hg_gauge_reader *reader, const hg_grid *piece, hg_complex *links,
                           hg_link_tally *tally) {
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
        uint32_t sums[2] = {0, 0};
        hg_link_tally part = {0};
#pragma omp for schedule(dynamic) nowait
        for (int64_t index = 0; index < runs; index++) {
            const hg_site_run run = hg_run_at(piece, index);
            hg_complex *first = links + run.first_local_site * HG_COMPLEX_PER_SITE;
            unsigned char *bytes =
                (unsigned char *)(first + run.sites * HG_COMPLEX_PER_SITE) - run.sites * site_bytes;
            if (status == HG_OK)
                status = hg_read_at(&own, descriptor, file->offset + run.first_site * site_bytes,
                                    bytes, (size_t)(run.sites * site_bytes));
            if (status != HG_OK)
                continue;
            hg_checksum_add(file, run, bytes, sums);
            decode_run(file, run, bytes, first);
            hg_condition_run(piece, run, file->rows, links, &part);
        }
#pragma omp critical(hg_gauge_read)
        {
            hg_checksum_merge(file, sums, reader->sums);
            hg_add_tally(&part, tally);
            if (status != HG_OK)
                outcome = hg_fail(reader->context, status, "%s", own.error);
        }
    }
    return outcome;
}

typedef hg_status piece_reader(hg_gauge_reader *reader, const hg_grid *piece, hg_complex *links);

/* NULL for the formats that lie in runs. */
static piece_reader *special_reader(const hg_gauge_file *file) {
    switch (file->format) {
    case HG_GAUGE_OPENQCD:
        return hg_read_openqcd;
    case HG_GAUGE_HIREP:
        return hg_read_hirep;
    case HG_GAUGE_BRIDGE:
        return hg_read_link_text;
    case HG_GAUGE_HDF5:
    case HG_GAUGE_NPY_DIRECTIONS_FIRST:
    case HG_GAUGE_NPY_SITES_FIRST:
        return hg_read_link_array;
    default:
        return NULL;
    }
}

static hg_status read_piece(hg_gauge_reader *reader, const hg_grid *piece, hg_complex *links,
                            hg_link_tally *tally) {
    piece_reader *special = special_reader(reader->file);
    if (!special)
        return read_runs(reader, piece, links, tally);
    HG_TRY(special(reader, piece, links));
    hg_condition_links(piece, reader->file->rows, links, tally);
    return HG_OK;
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
    if (special_reader(file))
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
        HG_TRY(read_piece(reader, &piece, links, &brick->tally));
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
