/* What the actions with Wilson's hop and a clover term share; private to lattice/actions/.
 *
 *   D = B + i mu g5 - H,   H = 1/2 sum_a h_a [(1 - g_a) U_a(x) T_a + (1 + g_a) U_a(x-a)^+ T_-a]
 *   B = d + K, or d exp(K / d),   K = -1/2 sum_{a<b} c_ab g_a g_b F_ab,   d = 1 + 3 nu / xi + m
 *
 * T_a shifts along a; h is nu / xi in space and 1 in time; c is csw / xi in space and csw_t in the
 * planes that hold t. The clover term is Sheikholeslami and Wohlert's (Nucl. Phys. B 259, 572), and
 * its exponential that of Francis et al. (arXiv:1911.04533). */
#ifndef HG_LATTICE_ACTIONS_WILSON_H
#define HG_LATTICE_ACTIONS_WILSON_H

#include "lattice/actions/kernels/wilson.h"
#include "lattice/actions/kind.h"

/* One parity's matrices in one precision: H, B - d, and the inverse of B + i mu g5. */
typedef struct {
    void *hops, *clover, *inverse;
} hg_wilson_matrices;

/* Launches the hop of `sites` sites; the `general` one allows ghosts and filters. */
typedef hg_status (*hg_hop_launcher)(hg_field in, const hg_wilson_hop_args *args, int sites,
                                     bool general);

/* Defines one for the kernels <name>_interior and <name>_general. */
#define HG_HOP_LAUNCHER(function, name)                                                            \
    static hg_status function(hg_field in, const hg_wilson_hop_args *args, int sites,              \
                              bool general) {                                                      \
        hg_context *context = in.geometry->context;                                                \
        if (general)                                                                               \
            return HG_LAUNCH(in.precision, name##_general, context, args, sites, in.width);        \
        return HG_LAUNCH(in.precision, name##_interior, context, args, sites, in.width);           \
    }

typedef struct {
    hg_action action;
    hg_hop_launcher hop_with_inverse;
    int inverse_numbers;               /* per site: HG_CLOVER_NUMBERS or HG_FULL_CLOVER_NUMBERS */
    hg_wilson_matrices matrices[3][2]; /* [precision][parity] */
    hg_complex *exponents[2];          /* K, by parity, for the exponential clover term alone */
} hg_wilson;

/* From wilson.c. Collective. An hg_operator's hop, and the same with H^+ in place of H. */
hg_status hg_wilson_hop(hg_operator *self, const hg_hop *hop);
hg_status hg_wilson_adjoint_hop(hg_operator *self, const hg_hop *hop);

/* Not collective. Multiplies by g5. */
hg_status hg_wilson_reflect(hg_field field);

/* From clover.c: d, whether B = d on every site that hops reach, and functions of an
 * hg_action_kind. `model` brings the operator's functions, hop_with_inverse and inverse_numbers. */
double hg_wilson_diagonal_term(const hg_action_parameters *parameters);
bool hg_wilson_is_uniform(const hg_action_parameters *parameters);
double hg_wilson_scale(const hg_action_parameters *parameters);
hg_status hg_wilson_check(hg_context *context, const hg_action_parameters *parameters);
hg_status hg_wilson_create(const hg_wilson *model, hg_geometry *geometry, const hg_gauge *gauge,
                           const hg_action_parameters *parameters, hg_action **action);
bool hg_wilson_can_become(const hg_action_parameters *from, const hg_action_parameters *to);
hg_status hg_wilson_become(hg_action *action, const hg_action_parameters *to,
                           hg_operator_change *change);

#endif
