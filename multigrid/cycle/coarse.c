#include "multigrid/cycle/coarse.h"

#include "batched/batched.h"
#include "lattice/actions/overlap.h"
#include "multigrid/kernels/transfer.h"

/* Up to this many sites times columns for each multiprocessor, reading early pays on an H200. */
enum { EARLY_COLUMNS = 96 };

typedef struct {
    hg_field in;
    hg_stencil_args args;
} hop_job;

hg_stencil_shape hg_default_stencil_shape(hg_field out, int terms) {
    const hg_device *device = &out.geometry->context->device;
    hg_stencil_shape shape = {.tensor_cores = out.precision == HG_HALF &&
                                              device->capability >= HG_TENSOR_CORE_CAPABILITY,
                              .split_rows = 1,
                              .term_parts = 1,
                              .segments = 1};
    shape.reads_early = shape.tensor_cores && out.components == HG_EARLY_STENCIL_ORDER &&
                        (terms == 1 || terms == HG_DIRECTIONS) &&
                        (int64_t)hg_field_sites(out) * out.width <=
                            EARLY_COLUMNS * (int64_t)device->multiprocessors;
    const int64_t threads = hg_field_quads(out) * out.width;
    while (2 * shape.term_parts <= HG_MIN(terms, HG_DIRECTIONS) &&
           threads * shape.term_parts < 2048 * (int64_t)device->multiprocessors)
        shape.term_parts *= 2;
    return shape;
}

static hg_status pack_halo(void *argument, const hg_halo_targets *targets) {
    const hg_field in = ((hop_job *)argument)->in;
    const hg_coarse_pack_args args = {*targets, in.data, in.components / 4};
    return HG_LAUNCH_LOW(in.precision, hg_coarse_pack, in.geometry->context, &args,
                         (int64_t)targets->first[HG_DIRECTIONS] * args.quads, in.width);
}

static hg_status hop_sites(void *argument, int first_site, int sites, const void *ghosts) {
    hop_job *job = argument;
    job->args.first_site = first_site;
    job->args.ghosts = ghosts;
    return HG_LAUNCH_LOW(job->in.precision, hg_stencil, job->in.geometry->context, &job->args,
                         sites, job->in.width);
}

static hg_status fail_unavailable(const hg_operator *self) {
    return hg_fail(self->geometry->context, HG_BAD_INPUT,
                   "a coarse operator was asked for a precision or a form that it does not keep");
}

static hg_status apply_hop(hg_operator *self, const hg_hop *hop) {
    const hg_coarse *coarse = (hg_coarse *)self;
    const hg_field out = hop->out;
    if (out.precision != (hop->plain ? HG_SINGLE : coarse->precision))
        return fail_unavailable(self);
    hop_job job = {
        .in = hop->in,
        .args = {.out = out.data,
                 .in = hop->in.data,
                 .x = hop->x.data,
                 .b = hop->b.data,
                 .matrices =
                     hop->plain ? coarse->links[out.parity] : coarse->reduced_links[out.parity],
                 .neighbours = self->geometry->neighbours[out.parity],
                 .site_filter = hop->site_filter,
                 .in_sites = hg_field_sites(hop->in),
                 .order = self->components,
                 .terms = HG_DIRECTIONS,
                 .directions = hop->directions ? hop->directions : HG_ALL_DIRECTIONS,
                 .alpha = (float)hop->alpha,
                 .beta = (float)hop->beta,
                 .shape = hop->plain || coarse->hop_shape.term_parts == 0
                              ? hg_default_stencil_shape(out, hop->directions ? 1 : HG_DIRECTIONS)
                              : coarse->hop_shape}};
    const bool is_narrow = coarse->narrow_links[0] && job.args.shape.tensor_cores;
    if (is_narrow) {
        job.args.matrices = coarse->narrow_links[out.parity];
        job.args.row_scales = coarse->row_scales[out.parity];
    }
    const size_t site_bytes =
        2 * hg_real_bytes(out.precision) * (size_t)out.components * (size_t)out.width;
    const double numbers = (double)HG_DIRECTIONS * out.components * out.components;
    return hg_overlap_hop(hop,
                          &(hg_overlapped_hop){site_bytes, pack_halo, hop_sites, &job,
                                               is_narrow ? numbers / 2 : numbers, 8 * numbers});
}

static hg_status apply_diagonal(hg_operator *self, hg_field out, hg_field in, bool inverse) {
    const hg_coarse *coarse = (hg_coarse *)self;
    const bool exact = !inverse && out.precision == HG_SINGLE;
    if (!exact && out.precision != coarse->precision)
        return fail_unavailable(self);
    const hg_stencil_args args = {.out = out.data,
                                  .in = in.data,
                                  .matrices = inverse ? coarse->inverse[out.parity]
                                              : exact ? coarse->diagonal[out.parity]
                                                      : coarse->working_diagonal[out.parity],
                                  .order = self->components,
                                  .terms = 1,
                                  .beta = 1,
                                  .shape = hg_default_stencil_shape(out, 1)};
    const double numbers = (double)out.components * out.components;
    hg_count_kernel(out, "diagonal", 2, numbers, 8 * numbers);
    return HG_LAUNCH_LOW(out.precision, hg_stencil, self->geometry->context, &args,
                         hg_field_sites(out), out.width);
}

static size_t diagonal_numbers(const hg_coarse *coarse, int parity) {
    const size_t order = (size_t)coarse->base.components;
    return (size_t)coarse->base.geometry->sites[parity] * order * order;
}

/* In one piece, since each large allocation takes a GPU about 50 us. */
static hg_status allocate(hg_pool *pool, hg_coarse *c, int p) {
    const size_t numbers = diagonal_numbers(c, p);
    const size_t bytes = 2 * hg_real_bytes(c->precision);
    const size_t step = hg_only_counts(pool->context) ? 0 : numbers;
    HG_TRY(hg_pool_allocate(pool, HG_DEVICE, numbers,
                            (1 + HG_DIRECTIONS) * sizeof(hg_complex_float) +
                                (2 + HG_DIRECTIONS) * bytes,
                            (void *)&c->diagonal[p]));
    c->links[p] = c->diagonal[p] + step;
    char *working = (char *)(c->links[p] + HG_DIRECTIONS * step);
    c->working_diagonal[p] = working;
    c->inverse[p] = working + step * bytes;
    c->reduced_links[p] = working + 2 * step * bytes;
    return HG_OK;
}

hg_status hg_coarse_create(hg_pool *pool, hg_geometry *geometry, int components,
                           hg_precision precision, hg_coarse *coarse) {
    *coarse = (hg_coarse){.base = {.geometry = geometry,
                                   .components = components,
                                   .hop = apply_hop,
                                   .diagonal = apply_diagonal},
                          .precision = precision};
    for (int parity = 0; parity < geometry->parities; parity++)
        HG_TRY(hg_agree(geometry->comm, allocate(pool, coarse, parity)));
    return HG_OK;
}

static hg_status allocate_narrow(hg_pool *pool, hg_coarse *c) {
    for (int p = 0; p < c->base.geometry->parities; p++) {
        const size_t numbers = diagonal_numbers(c, p);
        HG_TRY(
            HG_ALLOCATE(pool, HG_DEVICE, c->row_scales[p], numbers / (size_t)c->base.components));
        HG_TRY(hg_pool_allocate(pool, HG_DEVICE, HG_DIRECTIONS * numbers, 2, &c->narrow_links[p]));
    }
    return HG_OK;
}

hg_status hg_coarse_narrow(hg_pool *pool, hg_coarse *coarse) {
    const int order = coarse->base.components;
    const bool is_allowed = coarse->precision == HG_HALF && (order == 48 || order == 64) &&
                            pool->context->device.capability >= HG_TENSOR_CORE_CAPABILITY;
    return hg_agree(coarse->base.geometry->comm,
                    is_allowed ? allocate_narrow(pool, coarse) : HG_OK);
}

void hg_coarse_widen(hg_coarse *coarse) {
    coarse->narrow_links[0] = coarse->narrow_links[1] = NULL;
}

hg_status hg_check_inversions(hg_context *context, const int *info, int count) {
    hg_pool pool = {.context = context};
    int *host = NULL;
    HG_TRY(HG_ALLOCATE(&pool, HG_HOST, host, count));
    hg_status status = hg_copy_and_wait(context, host, info, sizeof *info * (size_t)count);
    for (int i = 0; status == HG_OK && i < count; i++)
        if (host[i] != 0)
            status = hg_fail(context, HG_NUMERICAL, "a block of a coarse operator is singular");
    hg_pool_release(&pool);
    return status;
}

static hg_status update_parity(hg_pool *scratch, hg_coarse *c, int p, const hg_complex shift[2]) {
    hg_context *context = scratch->context;
    const int order = c->base.components;
    const int sites = c->base.geometry->sites[p];
    const int64_t numbers = (int64_t)diagonal_numbers(c, p);
    hg_complex_float *inverse = NULL;
    int *info = NULL;
    HG_TRY(HG_ALLOCATE(scratch, HG_DEVICE, inverse, numbers));
    HG_TRY(HG_ALLOCATE(scratch, HG_DEVICE, info, sites));

    const hg_shift_args shift_args = {c->diagonal[p], {shift[0], shift[1]}};
    HG_TRY(HG_LAUNCH_AT(32, hg_shift_diagonals, context, &shift_args, sites, order));
    HG_TRY(hg_copy(context, inverse, c->diagonal[p], sizeof *inverse * (size_t)numbers));
    HG_TRY(hg_batched_invert(context, hg_square_batch(inverse, HG_COMPLEX_SINGLE, order, sites),
                             info));
    const hg_product_args product = {.c = c->reduced_links[p],
                                     .a = inverse,
                                     .b = c->links[p],
                                     .a_repeats = HG_DIRECTIONS,
                                     .b_count = (int64_t)sites * HG_DIRECTIONS,
                                     .factor = 1,
                                     .c_precision = c->precision};
    HG_TRY(HG_LAUNCH_AT(32, hg_multiply_matrices, context, &product, product.b_count * order / 4,
                        order));
    const hg_narrow_links_args narrow = {c->narrow_links[p], c->row_scales[p], c->reduced_links[p],
                                         order};
    if (narrow.narrow && sites > 0 && !hg_only_counts(context))
        HG_TRY(HG_DISPATCH(context, HG_SYSTEM, hg_narrow_links(context, &narrow, sites, 1)));
    HG_TRY(hg_convert_array(context, c->inverse[p], c->precision, inverse, HG_SINGLE, numbers));
    HG_TRY(hg_convert_array(context, c->working_diagonal[p], c->precision, c->diagonal[p],
                            HG_SINGLE, numbers));
    return hg_check_inversions(context, info, sites);
}

hg_status hg_coarse_update(hg_coarse *coarse, const hg_complex shift[2]) {
    const hg_geometry *geometry = coarse->base.geometry;
    hg_pool scratch = {.context = geometry->context};
    hg_status status = HG_OK;
    for (int parity = 0; status == HG_OK && parity < geometry->parities; parity++)
        status = update_parity(&scratch, coarse, parity, shift);
    hg_pool_release(&scratch);
    return hg_agree(geometry->comm, status);
}
