#include "lattice/kernels/field_site.h"

enum { DOT_THREADS = 384, FINISH_THREADS = 128, MOST_ROWS_IN_TURN = 32 };

static __global__ void HG_LAUNCH_BOUNDS(DOT_THREADS, HG_BITS == 64 ? 1 : 2)
    sum_parts(const __grid_constant__ hg_dots_args a, int64_t quads) {
    hg_follow_previous_kernel();
    __shared__ cx shared[DOT_THREADS];
    const int width = blockDim.x;
    const int column = threadIdx.x;
    cx sums[HG_MAX_TERMS] = {};
    cx norm2 = cx_zero();
    for (int64_t quad = blockIdx.x * blockDim.y + threadIdx.y; quad < quads;
         quad += gridDim.x * blockDim.y)
        add_quad_to_dots(&a, quad, column, width, sums, &norm2);

    hg_complex *partial = a.partial + blockIdx.x * (a.count + 1) * width;
    HG_UNROLL
    for (int j = 0; j <= HG_MAX_TERMS; j++) {
        if (j > a.count)
            break;
        shared[threadIdx.y * width + column] = j == a.count ? norm2 : sums[j % HG_MAX_TERMS];
        __syncthreads();
        unsigned rows = blockDim.y;
        for (; rows > MOST_ROWS_IN_TURN; rows -= rows / 2) {
            cx *own = &shared[threadIdx.y * width + column];
            if (threadIdx.y < rows / 2)
                *own = cx_add(*own, own[(rows - rows / 2) * width]);
            __syncthreads();
        }
        if (threadIdx.y == j % blockDim.y) {
            cx sum = cx_zero();
            for (unsigned row = 0; row < rows; row++)
                sum = cx_add(sum, shared[row * width + column]);
            partial[j * width + column] = convert<hg_complex>(sum);
        }
        __syncthreads();
    }
}

/* One block per result. */
static __global__ void add_parts(const hg_complex *partial, int parts, hg_complex *result) {
    hg_follow_previous_kernel();
    __shared__ hg_complex shared[FINISH_THREADS];
    hg_complex sum = {0, 0};
    for (int part = threadIdx.x; part < parts; part += FINISH_THREADS) {
        const hg_complex term = partial[part * gridDim.x + blockIdx.x];
        sum = {sum.re + term.re, sum.im + term.im};
    }
    for (unsigned active = FINISH_THREADS / 2; active > 0; active /= 2) {
        if (threadIdx.x >= active && threadIdx.x < 2 * active)
            shared[threadIdx.x] = sum;
        __syncthreads();
        if (threadIdx.x < active) {
            const hg_complex term = shared[threadIdx.x + active];
            sum = {sum.re + term.re, sum.im + term.im};
        }
    }
    if (threadIdx.x == 0)
        result[blockIdx.x] = sum;
}

HG_LAUNCHER(HG_PASTE(hg_sum_dots, gpu, HG_BITS), hg_dots_args) {
    const dim3 block(width, DOT_THREADS / width);
    const int parts = (int)HG_MAX(1, HG_MIN(args->parts, HG_CEIL_DIV(items, block.y)));
    HG_TRY(hg_launch_chained(context, "dot products", sum_parts, {dim3(parts), block, 0}, *args,
                             items));
    return hg_launch_chained(context, "dot products", add_parts,
                             {dim3((args->count + 1) * width), dim3(FINISH_THREADS), 0},
                             args->partial, parts, args->result);
}
