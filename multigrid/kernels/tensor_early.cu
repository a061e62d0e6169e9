/* The coarse stencil for small levels, whose time is mostly latency. A block fetches its site's
 * matrices into shared memory while the kernel before it still runs, and then has only the vectors
 * to wait for. Blocks are small, so that those of two hops fit on the GPU together. */
#include "multigrid/kernels/stencil_site.h"
#include "multigrid/kernels/tensor_narrow.cuh"

namespace {

constexpr int ORDER = HG_EARLY_STENCIL_ORDER, QUADS = ORDER / 4;
constexpr int ROW_TILES = ORDER / TILE_ROWS, STEPS = QUADS / 4;
constexpr int RESULTS = QUADS * COLUMNS; /* quads */

/* Sixteen rows of one matrix, and later a warp's sums for those rows. */
template <bool narrow> union row_tile {
    uint4 words[TILE_ROWS * QUADS / (narrow ? 2 : 1)];
    float2 sums[TILE_ROWS][COLUMNS];
};

/* A warp takes two whole matrices of a hop, or one tile of a lone matrix. */
template <int terms, bool narrow> struct early_stencil {
    static constexpr int WARPS = terms == 1 ? HG_CEIL_DIV(RESULTS, HG_WARP) : terms / 2;
    static constexpr int THREADS = WARPS * HG_WARP;
    static constexpr int OWN_TERMS = terms == 1 ? 1 : 2, OWN_TILES = terms == 1 ? 1 : ROW_TILES;
    static constexpr int TILE_WORDS = sizeof(row_tile<narrow>) / sizeof(uint4);

    struct memory {
        row_tile<narrow> tiles[terms * ROW_TILES];
        uint4 x[RESULTS], b[RESULTS];
        float4 row_scales[QUADS];
    };

    const hg_stencil_args &a;
    const int width;
    memory &shared;
    const int64_t site = a.first_site + blockIdx.x;
    const int thread = threadIdx.y * HG_WARP + threadIdx.x;
    const int first_tile = threadIdx.y * OWN_TERMS * OWN_TILES;
    const bool multiplies = terms > 1 || threadIdx.y < ROW_TILES;
    const lane_role lane = lane_role(false);

    HG_DEVICE_INLINE void run() const {
        const stored *in[OWN_TERMS] = {};
        if (multiplies)
            stage_constants(in);
        hg_follow_previous_kernel();
        uint4 right[OWN_TERMS][STEPS][TILES];
        HG_UNROLL
        for (int term = 0; term < OWN_TERMS; term++)
            load_operands(in[term], right[term]);
        hg_finish_staging();
        hg_warp_synchronize();
        for_each_result([&](int result, int64_t quad, int column) {
            if (a.x)
                hg_start_staging(&shared.x[result], (const uint4 *)a.x + quad * width + column);
            if (a.b)
                hg_start_staging(&shared.b[result], (const uint4 *)a.b + quad * width + column);
        });
        HG_ROLLED
        for (int i = 0; multiplies && i < OWN_TILES; i++)
            multiply(&shared.tiles[first_tile + i], right);
        hg_finish_staging();
        __syncthreads();
        for_each_result([&](int result, int64_t quad, int column) {
            cx value[4];
            add_parts(result / COLUMNS, result % COLUMNS, value);
            update_quad(a.alpha, a.x ? shared.x : NULL, a.beta, a.b ? shared.b : NULL, 0, 0, result,
                        value);
            store_quad(a.out, quad, width, column, value);
        });
    }

    /* `in` gets the vectors of this warp's terms; those that are left out keep NULL. */
    HG_DEVICE_INLINE void stage_constants(const stored *in[OWN_TERMS]) const {
        const uint4 *words =
            (const uint4 *)a.matrices + (site * terms * ROW_TILES + first_tile) * TILE_WORDS;
        uint4 *staged = (uint4 *)&shared.tiles[first_tile];
        HG_UNROLL
        for (int i = 0; i < OWN_TERMS * OWN_TILES * TILE_WORDS; i += HG_WARP)
            hg_start_staging(&staged[i + threadIdx.x], &words[i + threadIdx.x]);
        if (narrow && thread < QUADS)
            hg_start_staging(&shared.row_scales[thread],
                             (const float4 *)a.row_scales + site * QUADS + thread);
        HG_UNROLL
        for (int term = 0; term < OWN_TERMS; term++)
            (void)stencil_input(&a, site, first_tile / ROW_TILES + term, width, &in[term]);
    }

    /* Not by __ldg, which the compiler may move ahead of the wait for the kernel before. */
    HG_DEVICE_INLINE void load_operands(const stored *in, uint4 (&right)[STEPS][TILES]) const {
        HG_UNROLL
        for (int i = 0; i < STEPS * TILES; i++) {
            const int quad = 4 * (i / TILES) + lane.member;
            const int column = blockIdx.y * COLUMNS + i % TILES * TILE_COLUMNS + lane.group / 2;
            const uint4 v =
                in ? ((const uint4 *)in)[quad * width + min(column, width - 1)] : uint4{};
            right[i / TILES][i % TILES] = {lane.right_operand(v.x), lane.right_operand(v.y),
                                           lane.right_operand(v.z), lane.right_operand(v.w)};
        }
    }

    /* The sums over this warp's terms replace the tile of the first. */
    HG_DEVICE_INLINE void multiply(row_tile<narrow> *tile,
                                   const uint4 (&right)[OWN_TERMS][STEPS][TILES]) const {
        tile_sum sums[TILES] = {};
        HG_UNROLL
        for (int k = 0; k < OWN_TERMS * STEPS; k++) {
            const int step = k % STEPS;
            const uint4 *word = &tile[k / STEPS * ROW_TILES]
                                     .words[narrow ? step * HG_WARP + threadIdx.x
                                                   : lane.group * QUADS + 4 * step + lane.member];
            const uint4 first = *word;
            const uint4 upper = narrow ? widen_quad(first.x, first.y) : first;
            const uint4 lower = narrow ? widen_quad(first.z, first.w) : word[8 * QUADS];
            HG_UNROLL
            for (int i = 0; i < TILES; i++) {
                const uint4 v = right[k / STEPS][step][i];
                sums[i].add(upper.x, upper.y, lower.x, lower.y, v.x, v.y);
                sums[i].add(upper.z, upper.w, lower.z, lower.w, v.z, v.w);
            }
        }
        hg_warp_synchronize();
        HG_UNROLL
        for (int i = 0; i < TILES; i++) {
            const int column = i * TILE_COLUMNS + lane.member;
            tile->sums[lane.group][column] = {sums[i].upper.re, sums[i].upper.im};
            tile->sums[lane.group + 8][column] = {sums[i].lower.re, sums[i].lower.im};
        }
    }

    HG_DEVICE_INLINE void add_parts(int row_quad, int column, cx value[4]) const {
        quad_zero(value);
        HG_UNROLL
        for (int i = 0; i < 4 * terms / OWN_TERMS; i++) {
            const float2 sum = shared.tiles[i / 4 * OWN_TERMS * ROW_TILES + row_quad / 4]
                                   .sums[4 * row_quad % TILE_ROWS + i % 4][column];
            value[i % 4] = cx_add(value[i % 4], cx{sum.x, sum.y});
        }
        HG_UNROLL
        for (int i = 0; narrow && i < 4; i++)
            value[i] = cx_scale((&shared.row_scales[row_quad].x)[i], value[i]);
    }

    template <class Work> HG_DEVICE_INLINE void for_each_result(Work work) const {
        HG_UNROLL
        for (int first = 0; first < RESULTS; first += THREADS) {
            const int result = first + thread;
            const int column = blockIdx.y * COLUMNS + result % COLUMNS;
            if (result < RESULTS && column < width)
                work(result, site * QUADS + result / COLUMNS, column);
        }
    }
};

template <class Stencil>
__global__ void __launch_bounds__(Stencil::THREADS, 4)
    run_early(const __grid_constant__ hg_stencil_args a, int width) {
    extern __shared__ uint4 block_memory[];
    Stencil{a, width, *(typename Stencil::memory *)block_memory}.run();
}

template <class Stencil>
hg_status launch(hg_context *context, const hg_stencil_args *args, int64_t sites, int width) {
    static const char NAME[] = "the coarse stencil of a small level";
    const hg_launch_shape shape = {dim3(sites, HG_CEIL_DIV(width, COLUMNS)),
                                   dim3(HG_WARP, Stencil::WARPS), sizeof(typename Stencil::memory)};
    int limit = 0;
    if (shape.shared_bytes > 48 << 10 &&
        hg_allow_all_shared_memory((const void *)run_early<Stencil>, &limit) != cudaSuccess)
        return hg_check_launch(context, NAME);
    return hg_launch_chained(context, NAME, run_early<Stencil>, shape, *args, width);
}

} // namespace

HG_LAUNCHER(hg_early_stencil, hg_stencil_args) {
    const auto chosen = args->terms == 1   ? launch<early_stencil<1, false>>
                        : args->row_scales ? launch<early_stencil<HG_DIRECTIONS, true>>
                                           : launch<early_stencil<HG_DIRECTIONS, false>>;
    return chosen(context, args, items, width);
}
