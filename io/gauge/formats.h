/* What the readers and writers of gauge formats share. Private to io/. Nothing here is collective,
 * unless it says so. */
#ifndef HG_IO_GAUGE_FORMATS_H
#define HG_IO_GAUGE_FORMATS_H

#include "io/bytes.h"
#include "io/gauge/file.h"
#include "io/hdf5/common.h"

enum { HG_MAX_HEADER_BYTES = 1 << 16, HG_MAX_EXTENT = 4096, HG_LIME_MAGIC = 0x456789AB };

#define HG_BINARY_PLAQUETTE_TOLERANCE 1e-7

/* ---- Probing ---- */

typedef struct {
    hg_context *context;
    hg_gauge_file *file;
    const int *expected_size; /* or NULL */
    bool is_named;            /* the user gave file->format */
    int descriptor;
    int64_t length;
    unsigned char head[HG_MAX_HEADER_BYTES + 1]; /* its start, and zeros after that */
} hg_probe;

/* Whether the file starts as that format does. */
bool hg_looks_like_milc(const hg_probe *probe);
bool hg_looks_like_hirep(const hg_probe *probe);
bool hg_looks_like_openqcd(const hg_probe *probe); /* or DDalphaAMG */
bool hg_looks_like_text(const hg_probe *probe);

/* Each fills in probe->file, whose format it may correct to a kindred one. */
hg_status hg_probe_nersc(hg_probe *probe);
hg_status hg_probe_lime(hg_probe *probe);
hg_status hg_probe_milc(hg_probe *probe);
hg_status hg_probe_hirep(hg_probe *probe);
hg_status hg_probe_openqcd(hg_probe *probe); /* or DDalphaAMG */
hg_status hg_probe_text(hg_probe *probe);
hg_status hg_probe_headerless(hg_probe *probe);
hg_status hg_probe_hdf5(hg_probe *probe);
hg_status hg_probe_npy(hg_probe *probe);

/* Checks and stores the extents. */
hg_status hg_probe_set_size(hg_probe *probe, const int64_t size[4]);

/* How the first links are stored. `colours` is 0 if they are no unitary matrices. */
typedef struct {
    int colours, real_bytes;
    bool big_endian;
} hg_encoding;

/* Looks at the links at file->offset, and refuses those of a group other than SU(3). */
hg_status hg_probe_encoding(const hg_probe *probe, hg_encoding *found);

/* The message for SU(colours), which is HG_BAD_INPUT. */
hg_status hg_refuse_colours(hg_context *context, int colours);

/* Checks that the links take `bytes`. A precision or a count of rows that the links contradict is
 * corrected, as an oddity. A precision of 0 is not stated. */
hg_status hg_probe_expect_payload(hg_probe *probe, int64_t bytes);

/* The same for links that reach to the end of the file, where blanks may follow them. */
hg_status hg_probe_expect_rest(hg_probe *probe);

/* The same for links whose extents only the user can give. */
hg_status hg_probe_expect_bare(hg_probe *probe, int64_t bytes);

/* Whether the file holds only a few blanks or zeros from `offset` on. */
hg_status hg_probe_only_padding(const hg_probe *probe, int64_t offset, bool *is_padding);

/* Every `stride`th of `sites` lexical sites from `first` on, and the planes of the first `axes`. */
typedef struct {
    int64_t first, sites, stride;
    int axes;
} hg_plaquette_sample;

/* The mean plaquette of the sample, if the probed file is laid out as `layout` says. */
hg_status hg_sample_plaquette(const hg_probe *probe, const hg_gauge_file *layout,
                              hg_plaquette_sample sample, double *mean);

/* A few hundred sites, spread over the whole lattice. */
hg_plaquette_sample hg_sparse_sample(const int size[4]);

/* ---- Where links lie ---- */

/* The link's place among all links of a binary file. */
int64_t hg_link_index(const hg_gauge_file *file, const int site[4], int direction);

/* A brick is read and written in pieces, each of whole xy planes or, with `whole_slices`, of whole
 * time slices. A piece is a smaller brick, whose sites follow the brick's lexical site `*first`. */
hg_h5_pieces hg_cut_brick(const hg_grid *grid, bool whole_slices);
hg_grid hg_brick_piece(const hg_grid *grid, const hg_h5_pieces *pieces, int64_t index,
                       int64_t *first); /* piece 0 is the largest */

hg_h5_slab hg_links_slab(const hg_grid *grid);

/* Most formats store sites with x fastest. A run is whole x rows of a brick that lie together in
 * the file, and `first_site` counts in the whole lattice. */
typedef struct {
    int64_t first_site, first_local_site, sites;
} hg_site_run;

int64_t hg_run_count(const hg_grid *grid);
hg_site_run hg_run_at(const hg_grid *grid, int64_t index);

/* Adds a run's bytes, as they lie in the file, to the checksum. */
void hg_checksum_add(const hg_gauge_file *file, hg_site_run run, const unsigned char *bytes,
                     uint32_t sums[2]);

/* Merges the checksums of two parts of a file, or (collective) of all ranks. */
void hg_checksum_merge(const hg_gauge_file *file, const uint32_t part[2], uint32_t sums[2]);
hg_status hg_checksum_reduce(const hg_comm *comm, const hg_gauge_file *file, uint32_t sums[2]);

/* The word sum of a brick in memory. */
uint32_t hg_sum_of_words(const hg_grid *grid, const hg_complex *links);

/* ---- Reading ---- */

typedef struct {
    hg_context *context;
    const hg_gauge_file *file;
    FILE *stream;
    int64_t numbers_passed; /* of a text */
    void *scratch; /* for an array's piece or, where z is fastest, for a line of the lattice */
    uint32_t sums[2];
} hg_gauge_reader;

/* Each reads one piece. Pieces come in order. */
hg_status hg_read_openqcd(hg_gauge_reader *reader, const hg_grid *piece, hg_complex *links);
hg_status hg_read_hirep(hg_gauge_reader *reader, const hg_grid *piece, hg_complex *links);
hg_status hg_read_link_text(hg_gauge_reader *reader, const hg_grid *piece, hg_complex *links);
hg_status hg_read_link_array(hg_gauge_reader *reader, const hg_grid *piece, hg_complex *links);

/* What this rank's links have shown so far. Start with zeros. */
typedef struct {
    double trace, negated, zero, worst;
    bool has_broken;
    int site[4], direction;        /* of the first link that is not in SU(3) */
    double square_norm, deviation; /* of that link */
} hg_link_tally;

/* Completes links of two rows, projects links onto SU(3), and removes a boundary's sign. */
void hg_condition_links(const hg_grid *piece, int rows, hg_complex *links, hg_link_tally *tally);

/* The same for one run of the piece, on the calling thread. */
void hg_condition_run(const hg_grid *piece, hg_site_run run, int rows, hg_complex *links,
                      hg_link_tally *tally);
void hg_add_tally(const hg_link_tally *part, hg_link_tally *tally);

/* This rank's part of hg_gauge_file_read_pieces. It calls no MPI. */
typedef struct {
    hg_gauge_file *file;
    hg_grid grid;
    hg_link_mover sink;
    hg_complex *whole; /* room for the brick, in which the pieces stay; or NULL */
    hg_complex *piece; /* without that, room for the largest piece; or NULL */

    hg_link_tally tally; /* these two start as zeros */
    uint32_t sums[2];
} hg_brick_reading;

int64_t hg_largest_piece_sites(const hg_gauge_file *file, const hg_grid *grid);

hg_status hg_read_brick(hg_context *context, hg_brick_reading *brick);

/* Waits for `ahead`, which may be NULL, and gives its brick, whose `whole` may lie on the GPU, if
 * that is of this file, unchanged, and of this grid. Otherwise, and if its reading failed, the
 * result is NULL. */
const hg_brick_reading *hg_finish_gauge_ahead(hg_gauge_ahead *ahead, const hg_gauge_file *file,
                                              const hg_grid *grid);

/* Collective. Refuses a broken link or a partial boundary, and notes the rest in `file`. */
hg_status hg_judge_links(const hg_comm *comm, const hg_link_tally *tally, hg_gauge_file *file,
                         double *link_trace);

/* Compare with the header, and warn or fail as file->verify says. */
hg_status hg_verify_checksum(hg_context *context, hg_gauge_file *file, const uint32_t sums[2]);
hg_status hg_verify_link_trace(hg_context *context, const hg_gauge_file *file, double link_trace);

/* ---- Writing ---- */

/* The bytes before the links of a file to be written; for LIME, also those after. Each returns
 * their count, which is below HG_MAX_HEADER_BYTES. A header's length does not depend on the sums.
 */
size_t hg_format_nersc_header(const hg_gauge_file *file, char *bytes);
size_t hg_format_lime_header(const hg_gauge_file *file, char *bytes);
size_t hg_format_lime_trailer(const hg_gauge_file *file, char *bytes);

static inline size_t hg_site_bytes(const hg_gauge_file *file) {
    return (size_t)24 * (size_t)file->rows * (size_t)file->real_bytes;
}

static inline int64_t hg_payload_bytes(const hg_gauge_file *file) {
    return hg_volume(file->size) * (int64_t)hg_site_bytes(file);
}

/* Decodes the stored rows of one link. */
static inline void hg_load_link(const hg_gauge_file *file, const unsigned char *bytes,
                                hg_complex link[9]) {
    const int width = file->real_bytes;
    for (int i = 0; i < 3 * file->rows; i++, bytes += (size_t)2 * width)
        link[i] = (hg_complex){hg_load_real(bytes, width, file->big_endian),
                               hg_load_real(bytes + width, width, file->big_endian)};
}

#endif
