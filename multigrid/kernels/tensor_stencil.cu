#include "multigrid/kernels/stencil_site.h"
#include "multigrid/kernels/tensor.cuh"

enum { MAX_WARPS = 24, MAX_STEPS = 8 };

/* A block per site and twelve columns. threadIdx.y runs over tiles of 16 rows, and threadIdx.z over
 * the parts of the stencil. A step covers 16 summed indices; MAX_STEPS stands for any number. */
template <int steps>
static __global__ void __launch_bounds__(MAX_WARPS *WARP)
    tensor_stencil(const __grid_constant__ hg_stencil_args a, int width) {
    extern __shared__ float2 parts[]; /* [part][row][column] */
    const int site = a.first_site + blockIdx.x;
    if (stencil_skips(&a, site))
        return;
    const lane_role lane(false);
    const int quads = a.order / 4;
    const int first_column = blockIdx.y * COLUMNS;
    const int row = threadIdx.y * TILE_ROWS + lane.group;
    tile_sum sums[TILES] = {};

    for (int term = threadIdx.z; term < a.terms; term += blockDim.z) {
        const uint4 *matrix =
            (const uint4 *)a.matrices + (((int64_t)site * a.terms + term) * a.order + row) * quads;
        const stored *in = stencil_input(&a, site, term, width);
        if (!in)
            continue;
#pragma unroll(steps < MAX_STEPS ? steps : 2)
        for (int step = 0; step < (steps < MAX_STEPS ? steps : (int)blockDim.y); step++) {
            const int k = 4 * step + lane.member;
            const uint4 upper = quad_or_zero(k < quads && row < a.order, matrix, k);
            const uint4 lower = quad_or_zero(k < quads && row + 8 < a.order, matrix, 8 * quads + k);
            HG_UNROLL
            for (int tile = 0; tile < TILES; tile++) {
                const int column = first_column + tile * TILE_COLUMNS + lane.group / 2;
                const uint4 v = quad_or_zero(k < quads && column < width, in, k * width + column);
                sums[tile].add(upper.x, upper.y, lower.x, lower.y, lane.right_operand(v.x),
                               lane.right_operand(v.y));
                sums[tile].add(upper.z, upper.w, lower.z, lower.w, lane.right_operand(v.z),
                               lane.right_operand(v.w));
            }
        }
    }

    const int part_size = blockDim.y * TILE_ROWS * COLUMNS;
    HG_UNROLL
    for (int tile = 0; tile < TILES; tile++) {
        float2 *own =
            &parts[threadIdx.z * part_size + row * COLUMNS + tile * TILE_COLUMNS + lane.member];
        own[0] = {sums[tile].upper.re, sums[tile].upper.im};
        own[8 * COLUMNS] = {sums[tile].lower.re, sums[tile].lower.im};
    }
    __syncthreads();

    const int threads = WARP * blockDim.y * blockDim.z;
    const int thread = threadIdx.x + WARP * (threadIdx.y + blockDim.y * threadIdx.z);
    for (int item = thread; item < quads * COLUMNS; item += threads) {
        const int row_quad = item / COLUMNS;
        const int column = item % COLUMNS;
        if (first_column + column >= width)
            continue;
        cx value[4];
        quad_zero(value);
        for (unsigned part = 0; part < blockDim.z; part++) {
            HG_UNROLL
            for (int i = 0; i < 4; i++) {
                const float2 term = parts[part * part_size + (4 * row_quad + i) * COLUMNS + column];
                value[i] = cx_add(value[i], cx{term.x, term.y});
            }
        }
        stencil_store(&a, site, row_quad, first_column + column, width, value);
    }
}

HG_LAUNCHER(hg_stencil_on_tensor_cores, hg_stencil_args) {
    const int steps = HG_CEIL_DIV(args->order, TILE_ROWS);
    int term_parts = args->shape.term_parts;
    while (steps * term_parts > MAX_WARPS)
        term_parts /= 2;
    const auto kernel = steps == 3   ? tensor_stencil<3>
                        : steps == 4 ? tensor_stencil<4>
                                     : tensor_stencil<MAX_STEPS>;
    kernel<<<dim3(items, HG_CEIL_DIV(width, COLUMNS)), dim3(WARP, steps, term_parts),
             sizeof(float2) * term_parts * steps * TILE_ROWS * COLUMNS,
             (cudaStream_t)context->device.stream>>>(*args, width);
    return hg_check_launch(context, "the coarse stencil on tensor cores");
}
