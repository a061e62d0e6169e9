/* The twisted-mass action (Frezzotti et al., hep-lat/0101001), with or without a clover term. Its
 * site term A = B + i mu g5 is not Hermitian, so the inverse is kept in full, and has kernels of
 * its own. wilson.h has the formulas. */
#include "lattice/actions/wilson.h"

HG_HOP_LAUNCHER(launch_hop, hg_twisted_hop)

/* out = A^-1 in, or its adjoint times `in`, which may be `out`. */
static hg_status apply_inverse(hg_operator *self, hg_field out, hg_field in, bool adjoint) {
    const hg_wilson_matrices *matrices = &((hg_wilson *)self)->matrices[out.precision][out.parity];
    const hg_full_blocks_args args = {out.data, in.data, matrices->inverse, adjoint};
    hg_count_kernel(out, "diagonal", 2, HG_FULL_CLOVER_NUMBERS, HG_CLOVER_FLOPS);
    return HG_LAUNCH(out.precision, hg_apply_full_blocks, self->geometry->context, &args,
                     hg_field_sites(out), out.width);
}

/* out = A in, or A^+ in. */
static hg_status apply_site_term(hg_operator *self, hg_field out, hg_field in, bool adjoint) {
    const hg_wilson *wilson = (hg_wilson *)self;
    const hg_action_parameters *parameters = &wilson->action.parameters;
    const hg_wilson_diagonal_args args = {
        out.data, in.data, wilson->matrices[out.precision][out.parity].clover,
        hg_wilson_diagonal_term(parameters), adjoint ? -parameters->mu : parameters->mu};
    hg_count_kernel(out, "diagonal", 2, HG_CLOVER_NUMBERS, HG_CLOVER_FLOPS);
    return HG_LAUNCH(out.precision, hg_twisted_diagonal, self->geometry->context, &args,
                     hg_field_sites(out), out.width);
}

static hg_status apply_diagonal(hg_operator *self, hg_field out, hg_field in, bool inverse) {
    return (inverse ? apply_inverse : apply_site_term)(self, out, in, false);
}

static hg_status apply_diagonal_adjoint(hg_operator *self, hg_field out, hg_field in) {
    return apply_site_term(self, out, in, true);
}

/* S^+ = 1 - H^+ A^-+ H^+ A^-+ */
static hg_status apply_reduced_adjoint(hg_operator *self, hg_field out, hg_field in,
                                       hg_field scratch) {
    const hg_field odd = hg_with_parity(scratch, 1);
    HG_TRY(apply_inverse(self, out, in, true));
    HG_TRY(hg_wilson_adjoint_hop(self, &(hg_hop){.out = odd, .in = out, .beta = 1, .plain = true}));
    HG_TRY(apply_inverse(self, odd, odd, true));
    return hg_wilson_adjoint_hop(
        self, &(hg_hop){.out = out, .in = odd, .x = in, .alpha = 1, .beta = -1, .plain = true});
}

static bool describes(const hg_action_parameters *parameters) {
    return parameters->mu != 0;
}

static hg_status create(hg_geometry *geometry, const hg_gauge *gauge,
                        const hg_action_parameters *parameters, hg_action **action) {
    const hg_wilson model = {.action.base = {.hop = hg_wilson_hop,
                                             .diagonal = apply_diagonal,
                                             .diagonal_adjoint = apply_diagonal_adjoint,
                                             .reduced_adjoint = apply_reduced_adjoint},
                             .hop_with_inverse = launch_hop,
                             .inverse_numbers = HG_FULL_CLOVER_NUMBERS};
    return hg_wilson_create(&model, geometry, gauge, parameters, action);
}

const hg_action_kind hg_twisted_action = {.describes = describes,
                                          .check = hg_wilson_check,
                                          .create = create,
                                          .can_become = hg_wilson_can_become,
                                          .become = hg_wilson_become,
                                          .reflect = hg_wilson_reflect,
                                          .scale = hg_wilson_scale};
