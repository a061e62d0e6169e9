/* Gauge files, to and from each rank's brick in host memory: hg_complex
 * [t][z][y][x][direction][row][column]. A file that is missing, damaged or of an unknown kind is
 * HG_BAD_INPUT. Collective calls return the same status on every rank. */
#ifndef HG_IO_GAUGE_FILE_H
#define HG_IO_GAUGE_FILE_H

#include "comm/comm.h"
#include "comm/grid.h"

/* How far a link may be from its projection onto SU(3), in the Frobenius norm. */
#define HG_MAX_LINK_DEVIATION 1e-4

/* The first three can be written. Probing turns HG_GAUGE_NPY into one of the two after it. */
typedef enum {
    HG_GAUGE_NERSC,
    HG_GAUGE_ILDG,
    HG_GAUGE_HDF5,
    HG_GAUGE_SCIDAC,
    HG_GAUGE_MILC,
    HG_GAUGE_OPENQCD,
    HG_GAUGE_DDALPHAAMG,
    HG_GAUGE_HIREP,
    HG_GAUGE_BRIDGE,
    HG_GAUGE_HEADERLESS,
    HG_GAUGE_NPY,
    HG_GAUGE_NPY_DIRECTIONS_FIRST,
    HG_GAUGE_NPY_SITES_FIRST,
    HG_GAUGE_FORMATS
} hg_gauge_format;

/* Which disagreements with the header are errors. The others are warnings. */
typedef enum { HG_VERIFY_ALL, HG_VERIFY_CHECKSUM, HG_VERIFY_NONE } hg_gauge_verify;

/* What the user says about a file. It may be zeroed. */
typedef struct {
    const int *size; /* the extents that the file must have, or NULL; some formats need them */
    int format;      /* 0 to find it from the content, or else 1 + an hg_gauge_format */
    hg_gauge_verify verify;
} hg_gauge_reading;

typedef enum { HG_SUM_NONE, HG_SUM_WORDS, HG_SUM_SCIDAC, HG_SUM_MILC } hg_checksum_kind;

enum { HG_COMPLEX_PER_SITE = 36, HG_LABEL_BYTES = 256 };

/* What a header may say about the field; NAN where it does not. */
typedef struct {
    double plaquette, link_trace;
    char label[HG_LABEL_BYTES]; /* where the field came from, in a line of plain text */
    int id;                     /* in its ensemble; only written */
} hg_gauge_notes;

typedef struct hg_gauge_ahead hg_gauge_ahead; /* of io/gauge/ahead.h */

typedef struct {
    const char *path;
    hg_gauge_format format;
    hg_gauge_verify verify;
    int size[4];
    hg_gauge_notes notes;
    char checksum[24]; /* as the file states it, or "none" */
    char oddity[192];  /* of the header, for a warning; or empty */

    int64_t offset; /* of the links */
    int real_bytes, rows;
    bool big_endian;
    hg_checksum_kind checksum_kind;
    uint32_t sums[2];
    double plaquette_tolerance;
    bool is_told_by_plaquette; /* so the format is right only if the header's plaquette is */

    hg_gauge_ahead *ahead; /* set after probing, if that may have read the file already. The sink
                              must then take GPU memory too */

    /* Found by reading. */
    double deviation;           /* of the worst link from SU(3) */
    bool had_antiperiodic_sign; /* on the time links of the last slice; it has been removed */
    bool has_open_boundary;     /* the time links of the last slice are zero, and stay so */
    bool checksum_holds, plaquette_holds;
} hg_gauge_file;

/* Takes or gives the links of `sites` sites of the brick, from its lexical site `first` on. It is
 * called for each piece of the brick in turn, and is not collective. */
typedef struct {
    hg_status (*move)(void *owner, int64_t first, int64_t sites, hg_complex *links);
    void *owner;
} hg_link_mover;

/* Notes with only a label, in the form in which every format gives it back. */
hg_gauge_notes hg_gauge_notes_make(const char *format, ...) HG_PRINTF(1);

/* The name in messages. */
const char *hg_gauge_format_name(hg_gauge_format format);

/* The keyword for hg_gauge_reading's `format`: "auto", "nersc" and so on; NULL past the last. */
const char *hg_gauge_format_choice(int index);

/* Finds the format, reads the header, and checks it against the file's length. Not collective, and
 * needs no MPI. */
hg_status hg_gauge_file_probe_as(hg_context *context, const char *path,
                                 const hg_gauge_reading *reading, hg_gauge_file *file);

/* The same, where at most the extents are known. */
hg_status hg_gauge_file_probe(hg_context *context, const char *path, const int size[4],
                              hg_gauge_file *file);

/* Collective. Reads a probed file, verifies its checksum and link trace, refuses links that are
 * further than HG_MAX_LINK_DEVIATION from SU(3), and projects the rest onto it. Links that are in
 * SU(3) to rounding are left bit for bit. `has_open_boundary` is set before `sink` gets a zero
 * link. A rehearsal sees one brick, and so verifies nothing. A context that only counts takes the
 * buffers, calls `sink` once, and reads nothing. */
hg_status hg_gauge_file_read_pieces(const hg_comm *comm, const hg_grid *grid, hg_gauge_file *file,
                                    hg_link_mover sink);

/* Collective. The same, into an array for the whole brick. */
hg_status hg_gauge_file_read(const hg_comm *comm, const hg_grid *grid, hg_gauge_file *file,
                             hg_complex *links);

/* Compares the plaquette of the links as read with the header's, if it has one. This catches what
 * a sum of words cannot, and is all that some formats have. Not collective. */
hg_status hg_gauge_file_verify_plaquette(hg_context *context, hg_gauge_file *file,
                                         double plaquette);

/* Collective. Whether such a file could be written now, by all ranks. Leaves nothing behind. */
hg_status hg_gauge_file_rehearse(const hg_comm *comm, const hg_grid *grid, const char *path,
                                 hg_gauge_format format);

/* Collective. Writes all three rows in double precision. The file appears only when it is whole.
 * Without `replace`, an existing file is kept, and is HG_BAD_INPUT. A context that only counts
 * takes the buffer, calls `source` once, and writes nothing. */
hg_status hg_gauge_file_write_pieces(const hg_comm *comm, const hg_grid *grid, const char *path,
                                     hg_gauge_format format, const hg_gauge_notes *notes,
                                     bool replace, hg_link_mover source);

/* Collective. The same, from an array for the whole brick. */
hg_status hg_gauge_file_write(const hg_comm *comm, const hg_grid *grid, const char *path,
                              hg_gauge_format format, const hg_gauge_notes *notes, bool replace,
                              const hg_complex *links);

#endif
