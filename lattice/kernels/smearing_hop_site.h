/* The matrix of one hop of Gaussian smearing, with its weight and its phases. */
#ifndef HG_LATTICE_KERNELS_SMEARING_HOP_SITE_H
#define HG_LATTICE_KERNELS_SMEARING_HOP_SITE_H

#include "lattice/kernels/links_site.h"
#include "lattice/kernels/smearing.h"

HG_SITE hg_complex hop_factor(const hg_smear_args *a, position p, int axis, int step) {
    const hg_brick *brick = &a->links.brick;
    const int target = brick->origin[axis] + p.x[axis] + step;
    hg_complex phase = hg_cscale(a->weight, a->link_phase[axis]);
    if (target < 0 || target == brick->global[axis])
        phase = hg_cmul(phase, a->boundary_phase[axis]);
    return step > 0 ? phase : hg_conj(phase);
}

HG_SITE hg_su3 smearing_hop(const hg_smear_args *a, position p, int axis, int step) {
    return hg_su3_scale(hop_factor(a, p, axis, step), transporter(&a->links, p, axis, step));
}

#endif
