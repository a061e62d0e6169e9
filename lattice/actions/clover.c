/* From the parameters and the links to the matrices of an hg_wilson. wilson.h has the formulas. */
#include "lattice/actions/kernels/clover.h"
#include "batched/batched.h"
#include "lattice/actions/wilson.h"

#include <math.h>
#include <string.h>

enum { BLOCK_ORDER = 6, BLOCKS_PER_INVERSION = 1 << 19 };

static double or_one(double value) {
    return value == 0 ? 1 : value;
}

static double spatial_hop(const hg_action_parameters *p) {
    return or_one(p->nu) / or_one(p->anisotropy);
}

static double spatial_csw(const hg_action_parameters *p) {
    return p->csw / or_one(p->anisotropy);
}

static double temporal_csw(const hg_action_parameters *p) {
    return p->has_csw_t ? p->csw_t : p->csw;
}

double hg_wilson_diagonal_term(const hg_action_parameters *parameters) {
    return 1 + 3 * spatial_hop(parameters) + parameters->mass;
}

bool hg_wilson_is_uniform(const hg_action_parameters *parameters) {
    return spatial_csw(parameters) == 0 && temporal_csw(parameters) == 0 &&
           (!parameters->open_time || parameters->cf == 1);
}

double hg_wilson_scale(const hg_action_parameters *parameters) {
    return hypot(hg_wilson_diagonal_term(parameters), parameters->mu);
}

hg_status hg_wilson_check(hg_context *context, const hg_action_parameters *p) {
    if (!(p->anisotropy >= 0 && p->nu >= 0 && isfinite(p->anisotropy) && isfinite(spatial_hop(p))))
        return hg_fail(context, HG_BAD_INPUT,
                       "anisotropy is %g and nu is %g, but both must be finite and above 0",
                       or_one(p->anisotropy), or_one(p->nu));
    if (!isfinite(p->mu) || !isfinite(temporal_csw(p)))
        return hg_fail(context, HG_BAD_INPUT, "mu is %g and csw_t is %g, but both must be finite",
                       p->mu, temporal_csw(p));
    if (p->exponential_clover && !(hg_wilson_diagonal_term(p) > 0))
        return hg_fail(context, HG_BAD_INPUT,
                       "the exponential clover term needs 1 + 3 nu / anisotropy + mass above 0, "
                       "but at mass %g it is %g. Raise the mass",
                       p->mass, hg_wilson_diagonal_term(p));
    return HG_OK;
}

bool hg_wilson_can_become(const hg_action_parameters *from, const hg_action_parameters *to) {
    for (int axis = 0; axis < 4; axis++)
        if (from->boundary_phase[axis].re != to->boundary_phase[axis].re ||
            from->boundary_phase[axis].im != to->boundary_phase[axis].im)
            return false;
    return spatial_hop(from) == spatial_hop(to) && spatial_csw(from) == spatial_csw(to) &&
           temporal_csw(from) == temporal_csw(to) &&
           from->exponential_clover == to->exponential_clover && from->open_time == to->open_time &&
           (!from->open_time || from->cf == to->cf);
}

static hg_precision lowest_precision(const hg_wilson *wilson) {
    return hg_lowest_precision(wilson->action.pool.context->device.is_gpu);
}

static hg_status allocate_parity(hg_wilson *wilson, int parity) {
    hg_pool *pool = &wilson->action.pool;
    const int64_t sites = wilson->action.base.geometry->sites[parity];
    for (hg_precision p = lowest_precision(wilson); p <= HG_DOUBLE; p++) {
        hg_wilson_matrices *m = &wilson->matrices[p][parity];
        const size_t bytes = 2 * hg_real_bytes(p) * HG_INTERLEAVED_SITES *
                             (size_t)HG_CEIL_DIV(sites, HG_INTERLEAVED_SITES);
        HG_TRY(hg_pool_allocate(pool, HG_DEVICE, HG_HOP_NUMBERS, bytes, &m->hops));
        HG_TRY(hg_pool_allocate(pool, HG_DEVICE, HG_CLOVER_NUMBERS, bytes, &m->clover));
        HG_TRY(
            hg_pool_allocate(pool, HG_DEVICE, (size_t)wilson->inverse_numbers, bytes, &m->inverse));
    }
    if (wilson->action.parameters.exponential_clover)
        HG_TRY(HG_ALLOCATE(pool, HG_DEVICE, wilson->exponents[parity], sites * HG_CLOVER_NUMBERS));
    return HG_OK;
}

/* `copies` is by precision, and its double one is the source of the others. */
static hg_status round_matrices(const hg_wilson *wilson, int parity, void *const copies[3],
                                int numbers) {
    const int64_t count = (int64_t)wilson->action.base.geometry->sites[parity] * numbers;
    for (hg_precision p = lowest_precision(wilson); p < HG_DOUBLE; p++) {
        const hg_round_matrices_args args = {copies[p], copies[HG_DOUBLE], numbers};
        HG_TRY(HG_LAUNCH_LOW(p, hg_round_matrices, wilson->action.pool.context, &args, count, 1));
    }
    return HG_OK;
}

#define COPIES(wilson, parity, member)                                                             \
    (void *[]) {                                                                                   \
        (wilson)->matrices[HG_HALF][parity].member, (wilson)->matrices[HG_SINGLE][parity].member,  \
            (wilson)->matrices[HG_DOUBLE][parity].member                                           \
    }

static hg_wilson_build_args build_arguments(const hg_wilson *wilson, int parity) {
    const hg_action_parameters *p = &wilson->action.parameters;
    const hg_geometry *geometry = wilson->action.base.geometry;
    hg_wilson_build_args args = {.links.brick = geometry->brick,
                                 .lexical = geometry->lexical[parity],
                                 .spatial_hop = spatial_hop(p),
                                 .spatial_csw = spatial_csw(p),
                                 .csw_t = temporal_csw(p),
                                 .exponent = wilson->exponents[parity],
                                 .diagonal = hg_wilson_diagonal_term(p),
                                 .cf = p->cf,
                                 .open_time = p->open_time};
    memcpy(args.boundary_phase, p->boundary_phase, sizeof args.boundary_phase);
    /* A rehearsed rank is its own neighbour, so its brick must be periodic along the split axes. */
    for (int axis = 0; geometry->comm->rehearses && axis < 4; axis++)
        if (geometry->grid.ranks[axis] > 1) {
            args.boundary_phase[axis] = (hg_complex){1, 0};
            args.open_time &= axis < 3;
        }
    return args;
}

/* From K to B - d, in every precision. */
static hg_status finish_clover(hg_wilson *wilson, int parity) {
    hg_context *context = wilson->action.pool.context;
    const int64_t sites = wilson->action.base.geometry->sites[parity];
    hg_wilson_build_args args = build_arguments(wilson, parity);
    args.out = wilson->matrices[HG_DOUBLE][parity].clover;
    if (args.exponent || args.open_time)
        HG_TRY(HG_LAUNCH_AT(64, hg_finish_clover, context, &args, sites, 2 * BLOCK_ORDER));
    return round_matrices(wilson, parity, COPIES(wilson, parity, clover), HG_CLOVER_NUMBERS);
}

static hg_status build_parity(hg_wilson *wilson, const hg_gauge *gauge, int parity) {
    hg_context *context = wilson->action.pool.context;
    const int64_t sites = wilson->action.base.geometry->sites[parity];
    const hg_wilson_matrices *exact = &wilson->matrices[HG_DOUBLE][parity];
    HG_TRY(allocate_parity(wilson, parity));
    hg_wilson_build_args args = build_arguments(wilson, parity);
    args.links = gauge->links;
    args.out = exact->hops;
    HG_TRY(HG_LAUNCH_AT(64, hg_build_hops, context, &args, sites, HG_DIRECTIONS));
    HG_TRY(round_matrices(wilson, parity, COPIES(wilson, parity, hops), HG_HOP_NUMBERS));
    args.out = args.exponent ? wilson->exponents[parity] : (hg_complex *)exact->clover;
    HG_TRY(HG_LAUNCH_AT(64, hg_build_clover, context, &args, sites, 1));
    return finish_clover(wilson, parity);
}

/* By LU, since the blocks can be indefinite. `args` brings the work space, unless the inverses are
 * kept in full, and so are made where they stay. */
static hg_status invert_parity(hg_wilson *wilson, int parity, hg_clover_block_args args,
                               int *info) {
    hg_context *context = wilson->action.pool.context;
    const hg_wilson_matrices *exact = &wilson->matrices[HG_DOUBLE][parity];
    const int64_t blocks = 2 * (int64_t)wilson->action.base.geometry->sites[parity];
    const int numbers = wilson->inverse_numbers / 2;
    const bool packs = numbers == HG_BLOCK_NUMBERS;
    for (int64_t first = 0; first < blocks && !hg_only_counts(context);
         first += BLOCKS_PER_INVERSION) {
        const int64_t count = HG_MIN(blocks - first, BLOCKS_PER_INVERSION);
        hg_complex *inverse = (hg_complex *)exact->inverse + first * numbers;
        args.packed = (hg_complex *)exact->clover + first * HG_BLOCK_NUMBERS;
        args.full = packs ? args.full : inverse;
        HG_TRY(HG_LAUNCH_AT(64, hg_unpack_clover, context, &args, count, BLOCK_ORDER));
        HG_TRY(hg_batched_invert(
            context, hg_square_batch(args.full, HG_COMPLEX_DOUBLE, BLOCK_ORDER, count), info));
        args.packed = packs ? inverse : NULL;
        HG_TRY(HG_LAUNCH_AT(64, hg_pack_clover, context, &args, count, BLOCK_ORDER));
    }
    return round_matrices(wilson, parity, COPIES(wilson, parity, inverse), wilson->inverse_numbers);
}

static hg_status invert_through(hg_pool *scratch, hg_wilson *wilson) {
    hg_context *context = scratch->context;
    const hg_action_parameters *p = &wilson->action.parameters;
    const int64_t most =
        HG_MIN(hg_volume(wilson->action.base.geometry->grid.local) + 1, BLOCKS_PER_INVERSION);
    hg_clover_block_args args = {.shift = hg_wilson_diagonal_term(p), .mu = p->mu};
    int *info = NULL;
    int singular = 0;
    if (wilson->inverse_numbers == HG_CLOVER_NUMBERS)
        HG_TRY(HG_ALLOCATE(scratch, HG_DEVICE, args.full, most * BLOCK_ORDER * BLOCK_ORDER));
    HG_TRY(HG_ALLOCATE(scratch, HG_DEVICE, info, most));
    HG_TRY(hg_pool_upload(scratch, &singular, sizeof singular, &args.singular));
    args.info = info;
    for (int parity = 0; parity < 2; parity++)
        HG_TRY(invert_parity(wilson, parity, args, info));
    HG_TRY(hg_copy_and_wait(context, &singular, args.singular, sizeof singular));
    if (singular)
        return hg_fail(context, HG_NUMERICAL,
                       "a clover block is singular or not finite at mass %g and csw %g. Check "
                       "both, and the gauge field",
                       p->mass, p->csw);
    return HG_OK;
}

static hg_status invert_clover(hg_wilson *wilson) {
    hg_pool scratch = {.context = wilson->action.pool.context};
    const hg_status status = invert_through(&scratch, wilson);
    hg_pool_release(&scratch);
    return hg_agree(wilson->action.base.geometry->comm, status);
}

hg_status hg_wilson_become(hg_action *action, const hg_action_parameters *to,
                           hg_operator_change *change) {
    hg_wilson *wilson = (hg_wilson *)action;
    const double mass = to->mass - action->parameters.mass;
    const double mu = to->mu - action->parameters.mu;
    *change = (hg_operator_change){.is_shift = !to->exponential_clover || mass == 0,
                                   .shift = {{mass, mu}, {mass, -mu}}};
    action->parameters = *to;
    for (int parity = 0; !change->is_shift && parity < 2; parity++)
        HG_TRY(hg_agree(action->base.geometry->comm, finish_clover(wilson, parity)));
    return invert_clover(wilson);
}

hg_status hg_wilson_create(const hg_wilson *model, hg_geometry *geometry, const hg_gauge *gauge,
                           const hg_action_parameters *parameters, hg_action **action) {
    hg_pool pool = {.context = geometry->context};
    hg_wilson *wilson = NULL;
    const hg_status status = HG_ALLOCATE(&pool, HG_HOST, wilson, 1);
    *action = (hg_action *)wilson;
    if (!wilson)
        return hg_agree(geometry->comm, status);
    *wilson = *model;
    wilson->action.base.geometry = geometry;
    wilson->action.base.components = HG_SPINOR_COMPONENTS;
    wilson->action.parameters = *parameters;
    wilson->action.pool = pool;
    HG_TRY(hg_agree(geometry->comm, status));
    for (int parity = 0; parity < 2; parity++)
        HG_TRY(hg_agree(geometry->comm, build_parity(wilson, gauge, parity)));
    return invert_clover(wilson);
}
