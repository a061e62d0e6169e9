#include "multigrid/kernels/aggregates_site.h"
#include "multigrid/kernels/coarse_site.h"
#include "multigrid/kernels/gcr_site.h"
#include "multigrid/kernels/transfer_site.h"

enum { STENCIL_THREADS = 256 };

/* The fine-grained coarse kernel. threadIdx.x runs over segments, then columns, rows and sites, and
 * threadIdx.y over the parts of the stencil. */
static __global__ void __launch_bounds__(STENCIL_THREADS)
    stencil_kernel(const __grid_constant__ hg_stencil_args a, int sites, int width) {
    hg_follow_previous_kernel();
    __shared__ cx parts[4][STENCIL_THREADS];
    const int segments = a.shape.segments;
    const int quads = a.order / 4;
    const int row_threads = a.shape.split_rows ? quads : 1;
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    const int segment = thread % segments;
    const int column = thread / segments % width;
    const int item = thread / segments / width;
    const int site = a.first_site + item / row_threads;
    const bool active = item / row_threads < sites && !stencil_skips(&a, site);

    for (int round = 0; round < quads / row_threads; round++) {
        const int row_quad = round + item % row_threads;
        cx value[4];
        quad_zero(value);
        if (active)
            stencil_rows(&a, site, row_quad, threadIdx.y, blockDim.y, segment, segments, column,
                         width, value);
        for (int distance = 1; distance < segments; distance *= 2) {
            HG_UNROLL
            for (int i = 0; i < 4; i++) {
                value[i].re += hg_warp_shuffle_xor(value[i].re, distance);
                value[i].im += hg_warp_shuffle_xor(value[i].im, distance);
            }
        }
        if (blockDim.y > 1) {
            HG_UNROLL
            for (int i = 0; i < 4; i++)
                parts[i][threadIdx.y * blockDim.x + threadIdx.x] = value[i];
            __syncthreads();
            for (unsigned part = 1; threadIdx.y == 0 && part < blockDim.y; part++) {
                HG_UNROLL
                for (int i = 0; i < 4; i++)
                    value[i] = cx_add(value[i], parts[i][part * blockDim.x + threadIdx.x]);
            }
            __syncthreads();
        }
        if (active && segment == 0 && threadIdx.y == 0)
            stencil_store(&a, site, row_quad, column, width, value);
    }
}

HG_LAUNCHER(HG_PASTE(hg_stencil, gpu, HG_BITS), hg_stencil_args) {
    const hg_stencil_shape shape = args->shape;
    if (items == 0)
        return HG_OK;
    if (HG_BITS == 16 && shape.tensor_cores)
        return (shape.reads_early && !args->site_filter
                    ? hg_early_stencil
                    : hg_stencil_on_tensor_cores)(context, args, items, width);
    const int64_t threads =
        items * (shape.split_rows ? args->order / 4 : 1) * width * shape.segments;
    /* Few threads go in small blocks, to reach every multiprocessor. */
    const bool few = threads < (int64_t)STENCIL_THREADS * context->device.multiprocessors;
    const dim3 block(few ? HG_MIN(HG_WARP, STENCIL_THREADS / shape.term_parts)
                         : STENCIL_THREADS / shape.term_parts,
                     shape.term_parts);
    return hg_launch_chained(context, "the coarse stencil", stencil_kernel,
                             {dim3(HG_CEIL_DIV(threads, block.x)), block, 0}, *args, (int)items,
                             width);
}
