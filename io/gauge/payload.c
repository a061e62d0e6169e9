/* Where a brick's sites lie in a file, and the checksums over them. */
#include "io/gauge/formats.h"

#include <zlib.h>

enum { REALS_PER_SITE = 2 * HG_COMPLEX_PER_SITE };

static int64_t number_with_z_fastest(const int size[4], const int site[4]) {
    return (((int64_t)site[3] * size[0] + site[0]) * size[1] + site[1]) * size[2] + site[2];
}

/* openQCD stores, with z fastest, the links on both sides of each odd site, t first. */
static int64_t openqcd_link_index(const int size[4], const int site[4], int direction) {
    int odd[4] = {site[0], site[1], site[2], site[3]};
    const bool is_even = (site[0] + site[1] + site[2] + site[3]) % 2 == 0;
    if (is_even)
        odd[direction] = (odd[direction] + 1) % size[direction];
    return number_with_z_fastest(size, odd) / 2 * 8 + (int64_t)((direction + 1) % 4) * 2 + is_even;
}

int64_t hg_link_index(const hg_gauge_file *file, const int site[4], int direction) {
    const int *size = file->size;
    const int64_t number =
        (((int64_t)site[3] * size[2] + site[2]) * size[1] + site[1]) * size[0] + site[0];
    switch (file->format) {
    case HG_GAUGE_OPENQCD:
        return openqcd_link_index(size, site, direction);
    case HG_GAUGE_DDALPHAAMG:
        return 4 * number + 3 - direction;
    case HG_GAUGE_HIREP:
        return 4 * number_with_z_fastest(size, site) + (direction + 1) % 4;
    case HG_GAUGE_NPY_DIRECTIONS_FIRST:
        return direction * hg_volume(size) + number;
    default:
        return 4 * number + direction;
    }
}

/* Pieces are a small share of the brick, but long enough for the disk. */
hg_h5_pieces hg_cut_brick(const hg_grid *grid, bool whole_slices) {
    enum { SHARE = 64, LEAST_SITES = 1024, MOST_SITES = 1 << 16 };
    const int *local = grid->local;
    const int64_t sites = HG_MIN(HG_MAX(hg_volume(local) / SHARE, LEAST_SITES), MOST_SITES);
    const int64_t planes = HG_MAX(sites / local[0] / local[1], whole_slices ? local[2] : 1);
    return hg_h5_cut((hg_h5_slab){.count = {local[3], local[2]}}, 2, planes);
}

hg_grid hg_brick_piece(const hg_grid *grid, const hg_h5_pieces *pieces, int64_t index,
                       int64_t *first) {
    const hg_h5_slab planes = hg_h5_piece(pieces, index, first);
    *first *= (int64_t)grid->local[0] * grid->local[1];
    hg_grid piece = *grid;
    for (int i = 0; i < 2; i++) {
        piece.origin[3 - i] += (int)planes.start[i];
        piece.local[3 - i] = (int)planes.count[i];
    }
    return piece;
}

hg_h5_slab hg_links_slab(const hg_grid *grid) {
    const int *origin = grid->origin;
    const int *local = grid->local;
    return (hg_h5_slab){{origin[3], origin[2], origin[1], origin[0]},
                        {local[3], local[2], local[1], local[0], 4, 3, 3}};
}

static int rows_per_run(const hg_grid *grid) {
    enum { SITES_IN_CACHE = 1024 };
    const int rows = grid->local[0] == grid->global[0] ? SITES_IN_CACHE / grid->local[0] : 1;
    return HG_MAX(1, HG_MIN(rows, grid->local[1]));
}

int64_t hg_run_count(const hg_grid *grid) {
    return (int64_t)HG_CEIL_DIV(grid->local[1], rows_per_run(grid)) * grid->local[2] *
           grid->local[3];
}

hg_site_run hg_run_at(const hg_grid *grid, int64_t index) {
    const int *local = grid->local;
    const int *global = grid->global;
    const int *origin = grid->origin;
    const int rows = rows_per_run(grid);
    const int runs_per_plane = HG_CEIL_DIV(local[1], rows);
    const int64_t plane = index / runs_per_plane;
    const int64_t y = index % runs_per_plane * rows;
    const int64_t global_plane =
        (origin[3] + plane / local[2]) * global[2] + origin[2] + plane % local[2];
    return (hg_site_run){(global_plane * global[1] + origin[1] + y) * global[0] + origin[0],
                         (plane * local[1] + y) * local[0], HG_MIN(rows, local[1] - y) * local[0]};
}

static uint32_t rotate_left(uint32_t word, uint64_t bits) {
    return word << bits | word >> (-bits & 31);
}

static void add_rotated(uint32_t word, uint64_t number, uint32_t sums[2]) {
    sums[0] ^= rotate_left(word, number % 29);
    sums[1] ^= rotate_left(word, number % 31);
}

/* SciDAC rotates each site's CRC by the site's number modulo 29 and 31. CRCs of one length are
 * affine, so the sites with one remainder can share a CRC, that of their exclusive or. */
static uint32_t sum_rotated_crcs(hg_site_run run, const unsigned char *bytes, size_t site_bytes,
                                 int modulus) {
    unsigned char mixed[sizeof(double) * REALS_PER_SITE] = {0};
    const uint32_t of_zeros = (uint32_t)crc32(0, mixed, (uInt)site_bytes);
    uint32_t sum = 0;
    for (int64_t first = 0; first < HG_MIN(modulus, run.sites); first++) {
        uint32_t constants = 0;
        memcpy(mixed, bytes + first * site_bytes, site_bytes);
        for (int64_t site = first + modulus; site < run.sites; site += modulus) {
            for (size_t i = 0; i < site_bytes; i++)
                mixed[i] ^= bytes[site * site_bytes + i];
            constants ^= of_zeros;
        }
        sum ^= rotate_left((uint32_t)crc32(0, mixed, (uInt)site_bytes) ^ constants,
                           (uint64_t)(run.first_site + first) % (uint64_t)modulus);
    }
    return sum;
}

static void add_scidac(hg_site_run run, const unsigned char *bytes, size_t site_bytes,
                       uint32_t sums[2]) {
    if (run.sites > 2 * (int64_t)(29 + 31)) {
        sums[0] ^= sum_rotated_crcs(run, bytes, site_bytes, 29);
        sums[1] ^= sum_rotated_crcs(run, bytes, site_bytes, 31);
        return;
    }
    for (int64_t i = 0; i < run.sites; i++)
        add_rotated((uint32_t)crc32(0, bytes + i * site_bytes, (uInt)site_bytes),
                    (uint64_t)(run.first_site + i), sums);
}

void hg_checksum_add(const hg_gauge_file *file, hg_site_run run, const unsigned char *bytes,
                     uint32_t sums[2]) {
    const size_t site_bytes = hg_site_bytes(file);
    const size_t words = (size_t)run.sites * site_bytes / 4;
    const bool big_endian = file->big_endian;
    uint32_t part[2] = {0, 0};
    if (file->checksum_kind == HG_SUM_WORDS)
        for (size_t i = 0; i < words; i++)
            part[0] += hg_load32(bytes + 4 * i, big_endian);
    if (file->checksum_kind == HG_SUM_MILC) /* a double counts as the sum of its halves */
        for (int64_t i = 0; i < run.sites * REALS_PER_SITE; i++) {
            const unsigned char *real = bytes + i * file->real_bytes;
            add_rotated(hg_load32(real, big_endian) +
                            (file->real_bytes == 8 ? hg_load32(real + 4, big_endian) : 0),
                        (uint64_t)(run.first_site * REALS_PER_SITE + i), part);
        }
    if (file->checksum_kind == HG_SUM_SCIDAC)
        add_scidac(run, bytes, site_bytes, part);
    hg_checksum_merge(file, part, sums);
}

void hg_checksum_merge(const hg_gauge_file *file, const uint32_t part[2], uint32_t sums[2]) {
    for (int i = 0; i < 2; i++)
        sums[i] = file->checksum_kind == HG_SUM_WORDS ? sums[i] + part[i] : sums[i] ^ part[i];
}

hg_status hg_checksum_reduce(const hg_comm *comm, const hg_gauge_file *file, uint32_t sums[2]) {
    return hg_allreduce(comm, sums, 2, MPI_UINT32_T,
                        file->checksum_kind == HG_SUM_WORDS ? MPI_SUM : MPI_BXOR);
}

uint32_t hg_sum_of_words(const hg_grid *grid, const hg_complex *links) {
    const hg_gauge_file memory = {.real_bytes = 8, .rows = 3, .checksum_kind = HG_SUM_WORDS};
    uint32_t sums[2] = {0, 0};
    hg_checksum_add(&memory, (hg_site_run){.sites = hg_volume(grid->local)},
                    (const unsigned char *)links, sums);
    return sums[0];
}
