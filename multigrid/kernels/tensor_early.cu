/* The coarse stencil for small levels, whose time is mostly latency. A block fetches its site's
 * matrices into shared memory while the kernel before it still runs, and then has only the vectors
 * to wait for. */
#include "multigrid/kernels/stencil_site.h"
#include "multigrid/kernels/tensor_narrow.cuh"

namespace {

constexpr int ORDER = HG_EARLY_STENCIL_ORDER, QUADS = ORDER / 4;
constexpr int ROW_TILES = ORDER / TILE_ROWS, STEPS = QUADS / 4;
constexpr int RESULTS = QUADS * COLUMNS; /* quads */

/* Sixteen rows of one matrix, and later their products. */
template <bool narrow> union row_tile {
    uint4 words[TILE_ROWS * QUADS / (narrow ? 2 : 1)];
    float2 sums[TILE_ROWS][COLUMNS];
};

template <int terms, bool narrow> struct site_memory {
    row_tile<narrow> tiles[terms * ROW_TILES];
    uint4 x[RESULTS], b[RESULTS];
    float4 row_scales[QUADS];
};

/* A warp takes a whole matrix of a hop, or one tile of a lone matrix. */
template <int terms> constexpr int TILES_PER_WARP = terms == 1 ? 1 : ROW_TILES;
template <int terms> constexpr int WARPS = HG_MAX(terms, HG_CEIL_DIV(RESULTS, HG_WARP));

template <bool narrow>
HG_SITE void multiply_tile(row_tile<narrow> &tile, const lane_role &lane,
                           const uint4 (&right)[STEPS][TILES]) {
    tile_sum sums[TILES] = {};
    HG_UNROLL
    for (int step = 0; step < STEPS; step++) {
        const uint4 *first = &tile.words[narrow ? step * HG_WARP + threadIdx.x
                                                : lane.group * QUADS + 4 * step + lane.member];
        const uint4 word = *first;
        const uint4 upper = narrow ? widen_quad(word.x, word.y) : word;
        const uint4 lower = narrow ? widen_quad(word.z, word.w) : first[8 * QUADS];
        HG_UNROLL
        for (int i = 0; i < TILES; i++) {
            const uint4 v = right[step][i];
            sums[i].add(upper.x, upper.y, lower.x, lower.y, v.x, v.y);
            sums[i].add(upper.z, upper.w, lower.z, lower.w, v.z, v.w);
        }
    }
    hg_warp_synchronize();
    HG_UNROLL
    for (int i = 0; i < TILES; i++) {
        const int column = i * TILE_COLUMNS + lane.member;
        tile.sums[lane.group][column] = {sums[i].upper.re, sums[i].upper.im};
        tile.sums[lane.group + 8][column] = {sums[i].lower.re, sums[i].lower.im};
    }
}

/* Not by __ldg, which the compiler may move ahead of the wait for the kernel before. */
HG_SITE void load_operands(const stored *in, const lane_role &lane, int width,
                           uint4 (&right)[STEPS][TILES]) {
    HG_UNROLL
    for (int i = 0; i < STEPS * TILES; i++) {
        const int quad = 4 * (i / TILES) + lane.member;
        const int column = blockIdx.y * COLUMNS + i % TILES * TILE_COLUMNS + lane.group / 2;
        const uint4 v = in ? ((const uint4 *)in)[quad * width + min(column, width - 1)] : uint4{};
        right[i / TILES][i % TILES] = {lane.right_operand(v.x), lane.right_operand(v.y),
                                       lane.right_operand(v.z), lane.right_operand(v.w)};
    }
}

template <int terms, bool narrow>
HG_SITE void add_terms(const site_memory<terms, narrow> &shared, int row_quad, int column,
                       cx value[4]) {
    quad_zero(value);
    HG_UNROLL
    for (int i = 0; i < 4 * terms; i++) {
        const int row = 4 * row_quad + i % 4;
        const float2 sum =
            shared.tiles[i / 4 * ROW_TILES + row_quad / 4].sums[row % TILE_ROWS][column];
        value[i % 4] = cx_add(value[i % 4], cx{sum.x, sum.y});
    }
    HG_UNROLL
    for (int i = 0; narrow && i < 4; i++)
        value[i] = cx_scale((&shared.row_scales[row_quad].x)[i], value[i]);
}

/* More blocks would spill registers, which is slow where shared memory leaves little L1 cache. */
template <int terms, bool narrow>
__global__ void __launch_bounds__(WARPS<terms> *HG_WARP, terms == 1 ? 5
                                                         : narrow   ? 3
                                                                    : 2)
    early_stencil(const __grid_constant__ hg_stencil_args a, int width) {
    extern __shared__ uint4 memory[];
    auto &shared = *(site_memory<terms, narrow> *)memory;
    constexpr int TILE_WORDS = sizeof(row_tile<narrow>) / sizeof(uint4);
    const int64_t site = a.first_site + blockIdx.x;
    const int thread = threadIdx.y * HG_WARP + threadIdx.x;
    const int first_tile = threadIdx.y * TILES_PER_WARP<terms>;
    const bool multiplies = first_tile < terms * ROW_TILES;

    const stored *in = NULL;
    if (multiplies) {
        const uint4 *words =
            (const uint4 *)a.matrices + (site * terms * ROW_TILES + first_tile) * TILE_WORDS;
        HG_UNROLL
        for (int i = 0; i < TILES_PER_WARP<terms> * TILE_WORDS; i += HG_WARP)
            hg_start_staging(&memory[first_tile * TILE_WORDS + i + threadIdx.x],
                             &words[i + threadIdx.x]);
        (void)stencil_input(&a, site, first_tile / ROW_TILES, width, &in);
    }
    if (narrow && thread < QUADS)
        hg_start_staging(&shared.row_scales[thread],
                         (const float4 *)a.row_scales + site * QUADS + thread);
    hg_follow_previous_kernel();
    const lane_role lane(false);
    uint4 right[STEPS][TILES];
    load_operands(in, lane, width, right);
    hg_finish_staging();
    hg_warp_synchronize();

    const int row_quad = thread / COLUMNS;
    const int column = blockIdx.y * COLUMNS + thread % COLUMNS;
    const bool stores = thread < RESULTS && column < width;
    const int64_t own = (site * QUADS + row_quad) * width + column;
    if (stores && a.x)
        hg_start_staging(&shared.x[thread], (const uint4 *)a.x + own);
    if (stores && a.b)
        hg_start_staging(&shared.b[thread], (const uint4 *)a.b + own);
    HG_ROLLED
    for (int i = 0; multiplies && i < TILES_PER_WARP<terms>; i++)
        multiply_tile(shared.tiles[first_tile + i], lane, right);
    hg_finish_staging();
    __syncthreads();

    if (!stores)
        return;
    cx value[4];
    add_terms(shared, row_quad, thread % COLUMNS, value);
    update_quad(a.alpha, a.x ? shared.x : NULL, a.beta, a.b ? shared.b : NULL, 0, 0, thread, value);
    store_quad(a.out, site * QUADS + row_quad, width, column, value);
}

template <int terms, bool narrow>
hg_status launch(hg_context *context, const hg_stencil_args *args, int64_t sites, int width) {
    const auto kernel = early_stencil<terms, narrow>;
    const hg_launch_shape shape = {dim3(sites, HG_CEIL_DIV(width, COLUMNS)),
                                   dim3(HG_WARP, WARPS<terms>), sizeof(site_memory<terms, narrow>)};
    int limit = 0;
    if (shape.shared_bytes > 48 << 10 &&
        hg_allow_all_shared_memory((const void *)kernel, &limit) != cudaSuccess)
        return hg_check_launch(context, "the coarse stencil of a small level");
    return hg_launch_chained(context, "the coarse stencil of a small level", kernel, shape, *args,
                             width);
}

} // namespace

HG_LAUNCHER(hg_early_stencil, hg_stencil_args) {
    const auto chosen = args->terms == 1   ? launch<1, false>
                        : args->row_scales ? launch<HG_DIRECTIONS, true>
                                           : launch<HG_DIRECTIONS, false>;
    return chosen(context, args, items, width);
}
