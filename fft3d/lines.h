/* Transforms along the last, contiguous axis by a kernel of our own; private to fft3d/. Unlike
 * cuFFT it can reorder reals for a cosine or sine transform as it reads them, and can store each
 * range of modes in another array, and so pack a transpose's messages. Nothing is collective. */
#ifndef HG_FFT3D_LINES_H
#define HG_FFT3D_LINES_H

#include "fft3d/copy.h"
#include "fft3d/kernels/fold.h"
#include "fft3d/radices.h"

HG_BEGIN_C

/* In complex numbers. Two neighbouring reals count as one. */
enum { HG_SHORTEST_LINE = 32, HG_LONGEST_LINE = 1024 };

/* Where the modes before `end` go, unless an earlier target takes them. */
typedef struct {
    char *to;           /* where NULL, the array is given when the pass runs */
    int64_t offset;     /* bytes, to where mode 0 would be */
    int64_t strides[3]; /* of the other dimensions */
    int end;
} hg_line_target;

typedef struct {
    int length; /* in complex numbers; 0 where there is nothing to do */
    bool is_real;
    uint32_t lines, extents[3];
    size_t from_offset; /* bytes */
    int64_t from_strides[3];
    hg_fold_axis folds[HG_DIMS]; /* of reals; all zero for a Fourier transform */
    hg_radices radices;
    const hg_line_target *targets; /* device memory */
    const void *roots;             /* device memory: exp(-2 pi i k / points) */
    hg_precision precision;
    bool backward; /* of complex numbers only */
    double scale;
} hg_line_pass;

/* Whether there is a kernel for the rows of this block of reals or of complex numbers. */
bool hg_lines_suit(const hg_block *block, bool is_real);

/* Plans the pass over `part` of `from`. Job i says where the modes in pieces[i] go; the pieces are
 * cut along the last dimension only, and have all modes, or for reals the first half and one more.
 * The caller has set the pass's precision, direction and scale. */
hg_status hg_line_pass_load(hg_pool *pool, const hg_array *from, const hg_block *part,
                            const hg_block *pieces, const hg_copy_job *jobs, int count,
                            hg_line_pass *pass);

/* Queues the pass on `stream`. Without folds, the results may overwrite their own lines. */
hg_status hg_line_pass_run(hg_context *context, const hg_line_pass *pass, const void *from,
                           void *to, hg_stream stream);

/* The kernels behind it. */
typedef hg_status hg_line_kernel(hg_context *context, const hg_line_pass *pass, const void *from,
                                 void *to, hg_stream stream);
hg_line_kernel hg_stockham_gpu_32, hg_stockham_gpu_64, hg_stockham_cpu_32, hg_stockham_cpu_64;

HG_END_C

#endif
