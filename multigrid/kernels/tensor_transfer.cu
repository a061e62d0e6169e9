/* Both kernels take a block per aggregate and twelve columns. A quad's first two numbers have one
 * chirality, and its last two the other. */
#include "multigrid/kernels/tensor.cuh"
#include "multigrid/kernels/transfer.h"

enum { WARPS = 4, VECTORS = HG_TENSOR_TRANSFER_VECTORS, ROW_TILES = VECTORS / TILE_ROWS };

/* The aggregate's `index`-th fine quad; negative past its last, and off the face asked for. */
HG_SITE int64_t member_quad(const hg_transfer_args &a, int index) {
    const int slot = index / a.fine_quads;
    if (slot >= a.tables.capacity)
        return -1;
    const int64_t site = __ldg(&a.tables.members[blockIdx.x * a.tables.capacity + slot]);
    if (site < 0 || (a.face && !(a.tables.faces[site] & a.face)))
        return -1;
    return site * a.fine_quads + index % a.fine_quads;
}

/* Rows are vectors, and the sum runs over fine quads. */
template <int warps>
static __global__ void __launch_bounds__(warps *HG_WARP, 16 / warps)
    tensor_restrict(const __grid_constant__ hg_transfer_args a, int width) {
    hg_follow_previous_kernel();
    __shared__ cx parts[warps][2][VECTORS][COLUMNS];
    const lane_role lane(true);
    const int first_column = blockIdx.y * COLUMNS;
    tile_sum sums[2][ROW_TILES][TILES] = {};

    int64_t next = member_quad(a, 4 * threadIdx.y + lane.member);
    for (int first = 4 * threadIdx.y; first < a.tables.capacity * a.fine_quads;
         first += 4 * warps) {
        const int64_t quad = next;
        next = member_quad(a, first + 4 * warps + lane.member);
        if (hg_warp_all(quad < 0))
            continue;
        uint4 basis[2 * ROW_TILES];
        HG_UNROLL
        for (int i = 0; i < 2 * ROW_TILES; i++) {
            const int vector = 8 * i + lane.group;
            basis[i] = quad_or_zero(quad >= 0 && vector < a.vectors, a.basis,
                                    quad * a.basis_width + vector);
        }
        HG_UNROLL
        for (int tile = 0; tile < TILES; tile++) {
            const int column = first_column + tile * TILE_COLUMNS + lane.group / 2;
            const uint4 v =
                quad_or_zero(quad >= 0 && column < width, a.fine, quad * width + column);
            HG_UNROLL
            for (int rows = 0; rows < ROW_TILES; rows++) {
                const uint4 upper = basis[2 * rows];
                const uint4 lower = basis[2 * rows + 1];
                sums[0][rows][tile].add(upper.x, upper.y, lower.x, lower.y, lane.right_operand(v.x),
                                        lane.right_operand(v.y));
                sums[1][rows][tile].add(upper.z, upper.w, lower.z, lower.w, lane.right_operand(v.z),
                                        lane.right_operand(v.w));
            }
        }
    }

    HG_UNROLL
    for (int i = 0; i < 2 * ROW_TILES * TILES; i++) {
        const int chirality = i % 2;
        const int rows = i / 2 % ROW_TILES;
        const int tile = i / 2 / ROW_TILES;
        cx *own = &parts[threadIdx.y][chirality][rows * TILE_ROWS + lane.group]
                        [tile * TILE_COLUMNS + lane.member];
        own[0] = sums[chirality][rows][tile].upper;
        own[8 * COLUMNS] = sums[chirality][rows][tile].lower;
    }
    __syncthreads();

    const int target = a.tables.coarse_site[blockIdx.x];
    const int pairs = a.vectors / 2;
    for (int item = threadIdx.y * HG_WARP + threadIdx.x; item < pairs * COLUMNS;
         item += warps * HG_WARP) {
        const int pair = item / COLUMNS;
        const int column = item % COLUMNS;
        cx value[4];
        quad_zero(value);
        HG_UNROLL
        for (int i = 0; i < 4 * warps; i++)
            value[i % 4] = cx_add(value[i % 4], parts[i / 4][i / 2 % 2][2 * pair + i % 2][column]);
        if (first_column + column < width)
            store_quad_as(a.coarse_precision, a.add, a.coarse[target % 2],
                          (int64_t)(target / 2) * pairs + pair, width, first_column + column,
                          value);
    }
}

/* Rows are fine quads, and the sum runs over vectors, eight to a step. The blocks along z share
 * an aggregate. */
template <int steps>
static __global__ void __launch_bounds__(WARPS *HG_WARP, 3)
    tensor_prolong(const __grid_constant__ hg_transfer_args a, int width) {
    hg_follow_previous_kernel();
    const lane_role lane(false);
    const int first_column = blockIdx.y * COLUMNS;
    const int source = a.tables.coarse_site[blockIdx.x];
    const unsigned *coarse =
        (const unsigned *)a.coarse[source % 2] + (int64_t)(source / 2) * 2 * a.vectors * width;

    unsigned right[2][TILES][2 * steps];
    HG_UNROLL
    for (int i = 0; i < 2 * TILES * 2 * steps; i++) {
        const int chirality = i % 2;
        const int tile = i / 2 % TILES;
        const int k = i / 2 / TILES;
        const int vector = 4 * k + lane.member;
        const int column = first_column + tile * TILE_COLUMNS + lane.group / 2;
        right[chirality][tile][k] = lane.right_operand(
            vector < a.vectors && column < width
                ? __ldg(&coarse[element_at(hg_coarse_component(vector, chirality), column, width)])
                : 0);
    }

    for (int first = TILE_ROWS * (blockIdx.z * WARPS + threadIdx.y);
         first < a.tables.capacity * a.fine_quads; first += TILE_ROWS * WARPS * gridDim.z) {
        const int64_t quads[2] = {member_quad(a, first + lane.group),
                                  member_quad(a, first + lane.group + 8)};
        if (hg_warp_all(quads[0] < 0))
            break; /* a small aggregate has ended */
        uint4 basis[2][2 * steps];
        HG_UNROLL
        for (int i = 0; i < 4 * steps; i++) {
            const int vector = i / 2 * 4 + lane.member;
            basis[i % 2][i / 2] = quad_or_zero(quads[i % 2] >= 0 && vector < a.vectors, a.basis,
                                               quads[i % 2] * a.basis_width + vector);
        }
        word<stored> addend[2][TILES];
        HG_UNROLL
        for (int i = 0; i < 2 * TILES; i++) {
            const int column = first_column + i / 2 * TILE_COLUMNS + lane.member;
            addend[i % 2][i / 2].bits =
                quad_or_zero(a.addend && quads[i % 2] >= 0 && column < width, a.addend,
                             quads[i % 2] * width + column);
        }
        HG_UNROLL
        for (int tile = 0; tile < TILES; tile++) {
            tile_sum sums[4] = {};
            HG_UNROLL
            for (int k = 0; k < 2 * steps; k += 2) {
                const uint4 *upper = &basis[0][k];
                const uint4 *lower = &basis[1][k];
                const unsigned *plus = &right[0][tile][k];
                const unsigned *minus = &right[1][tile][k];
                sums[0].add(upper[0].x, upper[1].x, lower[0].x, lower[1].x, plus[0], plus[1]);
                sums[1].add(upper[0].y, upper[1].y, lower[0].y, lower[1].y, plus[0], plus[1]);
                sums[2].add(upper[0].z, upper[1].z, lower[0].z, lower[1].z, minus[0], minus[1]);
                sums[3].add(upper[0].w, upper[1].w, lower[0].w, lower[1].w, minus[0], minus[1]);
            }
            cx values[2][4];
            HG_UNROLL
            for (int i = 0; i < 8; i++)
                values[i / 4][i % 4] =
                    cx_axpy(a.weights[1], convert<cx>(addend[i / 4][tile].at[i % 4]),
                            cx_scale(a.weights[0], i < 4 ? sums[i % 4].upper : sums[i % 4].lower));
            const int column = first_column + tile * TILE_COLUMNS + lane.member;
            HG_UNROLL
            for (int i = 0; i < 2; i++)
                if (quads[i] >= 0 && column < width)
                    store_quad(a.fine, quads[i], width, column, values[i]);
        }
    }
}

static const char NAME[] = "a transfer on tensor cores";

/* How many times over the GPU could hold a block for each aggregate. */
static int spare_room(const hg_context *context, int64_t aggregates, int width, int resident) {
    return (int)(resident * context->device.multiprocessors /
                 (aggregates * HG_CEIL_DIV(width, COLUMNS)));
}

HG_LAUNCHER(hg_restrict_on_tensor_cores, hg_transfer_args) {
    const int warps = spare_room(context, items, width, 2) > 0 ? 2 * WARPS : WARPS;
    const hg_launch_shape shape = {dim3(items, HG_CEIL_DIV(width, COLUMNS)), dim3(HG_WARP, warps),
                                   0};
    return hg_launch_chained(context, NAME,
                             warps == WARPS ? tensor_restrict<WARPS> : tensor_restrict<2 * WARPS>,
                             shape, *args, width);
}

HG_LAUNCHER(hg_prolong_on_tensor_cores, hg_transfer_args) {
    const int rounds = HG_CEIL_DIV(args->tables.capacity * args->fine_quads, TILE_ROWS * WARPS);
    const int parts = HG_MAX(1, HG_MIN(rounds, spare_room(context, items, width, 4)));
    const hg_launch_shape shape = {dim3(items, HG_CEIL_DIV(width, COLUMNS), parts),
                                   dim3(HG_WARP, WARPS), 0};
    return hg_launch_chained(context, NAME,
                             args->vectors <= 24 ? tensor_prolong<3> : tensor_prolong<VECTORS / 8>,
                             shape, *args, width);
}
