/* The Wilson-clover action, whose site term is Hermitian. wilson.h has the formulas. */
#include "lattice/actions/wilson.h"

#include "lattice/actions/overlap.h"

typedef struct {
    hg_context *context;
    hg_hop_launcher launch;
    hg_field in;
    hg_wilson_hop_args args;
} hop_job;

static hg_status pack_halo(void *argument, const hg_halo_targets *targets) {
    const hop_job *job = argument;
    const hg_wilson_pack_args args = {*targets, job->in.data, job->args.sign};
    return HG_LAUNCH(job->in.precision, hg_wilson_pack, job->context, &args,
                     targets->first[HG_DIRECTIONS], job->in.width);
}

HG_HOP_LAUNCHER(launch_hop, hg_wilson_hop)
HG_HOP_LAUNCHER(launch_uniform_hop, hg_uniform_hop)

/* A hop's kernels, and what they read and do for each site beyond H. */
typedef struct {
    hg_hop_launcher launch;
    int numbers, flops;
} hop_kernels;

static hop_kernels kernels_of(const hg_wilson *wilson, const hg_hop *hop) {
    if (hop->plain)
        return (hop_kernels){launch_hop, 0, 0};
    if (hg_wilson_is_uniform(&wilson->action.parameters))
        return (hop_kernels){launch_uniform_hop, 0, HG_UNIFORM_INVERSE_FLOPS};
    return (hop_kernels){wilson->hop_with_inverse, wilson->inverse_numbers, HG_CLOVER_FLOPS};
}

static hg_complex uniform_inverse(const hg_action_parameters *parameters) {
    const double size = hg_wilson_scale(parameters);
    return (hg_complex){hg_wilson_diagonal_term(parameters) / size / size,
                        -parameters->mu / size / size};
}

static hg_status hop_sites(void *argument, int first_site, int sites, const void *ghosts) {
    hop_job *job = argument;
    hg_wilson_hop_args *args = &job->args;
    args->first_site = first_site;
    args->ghosts = ghosts;
    return job->launch(job->in, args, sites,
                       ghosts || args->site_filter || args->directions != HG_ALL_DIRECTIONS);
}

/* H^+ = g5 H g5, which is H with the other `sign` of every gamma matrix. */
static hg_status apply_hop(hg_operator *self, const hg_hop *hop, float sign) {
    const hg_wilson *wilson = (hg_wilson *)self;
    const hg_field out = hop->out;
    const hg_wilson_matrices *matrices = &wilson->matrices[out.precision][out.parity];
    const hop_kernels kernels = kernels_of(wilson, hop);
    hop_job job = {.context = self->geometry->context,
                   .launch = kernels.launch,
                   .in = hop->in,
                   .args = {.out = out.data,
                            .in = hop->in.data,
                            .x = hop->x.data,
                            .b = hop->b.data,
                            .links = matrices->hops,
                            .inverse = hop->plain ? NULL : matrices->inverse,
                            .neighbours = self->geometry->neighbours[out.parity],
                            .site_filter = hop->site_filter,
                            .in_sites = hg_field_sites(hop->in),
                            .directions = hop->directions ? hop->directions : HG_ALL_DIRECTIONS,
                            .alpha = hop->alpha,
                            .beta = hop->beta,
                            .uniform_inverse = uniform_inverse(&wilson->action.parameters),
                            .sign = sign}};
    const size_t site_bytes =
        2 * hg_real_bytes(out.precision) * HG_PROJECTED_COMPONENTS * (size_t)out.width;
    return hg_overlap_hop(hop, &(hg_overlapped_hop){site_bytes, pack_halo, hop_sites, &job,
                                                    HG_HOP_NUMBERS + kernels.numbers,
                                                    HG_HOP_FLOPS + kernels.flops});
}

hg_status hg_wilson_hop(hg_operator *self, const hg_hop *hop) {
    return apply_hop(self, hop, hop->dagger ? -1 : 1);
}

hg_status hg_wilson_adjoint_hop(hg_operator *self, const hg_hop *hop) {
    return apply_hop(self, hop, -1);
}

hg_status hg_wilson_reflect(hg_field field) {
    const hg_gamma5_args args = {field.data};
    return HG_LAUNCH(field.precision, hg_multiply_by_gamma5, field.geometry->context, &args,
                     hg_field_quads(field), field.width);
}

static hg_status apply_diagonal(hg_operator *self, hg_field out, hg_field in, bool inverse) {
    const hg_wilson *wilson = (hg_wilson *)self;
    const hg_wilson_matrices *matrices = &wilson->matrices[out.precision][out.parity];
    const hg_wilson_diagonal_args args = {
        .out = out.data,
        .in = in.data,
        .blocks = inverse ? matrices->inverse : matrices->clover,
        .shift = inverse ? 0 : hg_wilson_diagonal_term(&wilson->action.parameters)};
    hg_count_kernel(out, "diagonal", 2, HG_CLOVER_NUMBERS, HG_CLOVER_FLOPS);
    return HG_LAUNCH(out.precision, hg_wilson_diagonal, self->geometry->context, &args,
                     hg_field_sites(out), out.width);
}

static hg_status apply_diagonal_adjoint(hg_operator *self, hg_field out, hg_field in) {
    return apply_diagonal(self, out, in, false);
}

/* S^+ = 1 - H^+ A^-1 H^+ A^-1 */
static hg_status apply_reduced_adjoint(hg_operator *self, hg_field out, hg_field in,
                                       hg_field scratch) {
    const hg_field odd = hg_with_parity(scratch, 1);
    HG_TRY(apply_diagonal(self, out, in, true));
    HG_TRY(hg_wilson_adjoint_hop(self, &(hg_hop){.out = odd, .in = out, .beta = 1}));
    return hg_wilson_adjoint_hop(
        self, &(hg_hop){.out = out, .in = odd, .x = in, .alpha = 1, .beta = -1, .plain = true});
}

static bool describes(const hg_action_parameters *parameters) {
    return parameters->mu == 0;
}

static hg_status create(hg_geometry *geometry, const hg_gauge *gauge,
                        const hg_action_parameters *parameters, hg_action **action) {
    const hg_wilson model = {.action.base = {.hop = hg_wilson_hop,
                                             .diagonal = apply_diagonal,
                                             .diagonal_adjoint = apply_diagonal_adjoint,
                                             .reduced_adjoint = apply_reduced_adjoint},
                             .hop_with_inverse = launch_hop,
                             .inverse_numbers = HG_CLOVER_NUMBERS};
    return hg_wilson_create(&model, geometry, gauge, parameters, action);
}

const hg_action_kind hg_wilson_action = {.describes = describes,
                                         .check = hg_wilson_check,
                                         .create = create,
                                         .can_become = hg_wilson_can_become,
                                         .become = hg_wilson_become,
                                         .reflect = hg_wilson_reflect,
                                         .scale = hg_wilson_scale};
