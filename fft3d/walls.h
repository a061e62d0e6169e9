/* The stations of a transform that have a cosine or sine axis; private to fft3d/. Such a station
 * folds each chunk into scratch memory, has the library transform it there, and unfolds the result.
 * For reals going forward, our own passes can fold and transform at once. The station's axes are
 * whole on the rank, so this needs no message. Nothing here is collective. */
#ifndef HG_FFT3D_WALLS_H
#define HG_FFT3D_WALLS_H

#include "fft3d/columns.h"
#include "fft3d/fft3d.h"
#include "fft3d/lines.h"

/* What one execution does on the cosine and sine axes, which may differ from the problem's kinds.
 * A backward transform with the shift 1 takes cosine modes and sums them as sines, and -1 does the
 * reverse. That is a derivative, but for a factor on each mode. */
typedef struct {
    bool is_sine[3];
    int shifts[3];
} hg_wall_series;

typedef struct {
    hg_fold_args before, after; /* without their arrays and series; no rows in an empty chunk */
    void *transform;
    hg_line_pass lines; /* with `columns`, in place of `before` and `transform` */
    hg_column_pass columns[2];
    size_t from_offset, to_offset;
} hg_folded_chunk;

typedef struct {
    const hg_complex *twiddles[3]; /* device */
    char *scratch;
    size_t scratch_bytes;
} hg_walls;

hg_wall_series hg_series_of(const hg_fft3d_problem *problem);

bool hg_station_folds(const hg_fft3d *plan, int station);

/* For one of the chunks of `from`, whose result goes to `to`, times `scale`. */
hg_status hg_plan_folded_chunk(hg_fft3d *plan, int station, bool backward, const hg_array *from,
                               const hg_array *to, int chunk, int chunks, double scale,
                               hg_folded_chunk *folded);

/* After all chunks are planned. */
hg_status hg_allocate_walls(hg_fft3d *plan);

/* `from` and `to` may overlap. */
hg_status hg_run_folded_chunk(const hg_fft3d *plan, const hg_folded_chunk *folded,
                              const hg_wall_series *series, const char *from, char *to);

#endif
