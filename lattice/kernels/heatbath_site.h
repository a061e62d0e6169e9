/* Site code of the heatbath and of overrelaxation for the Wilson action, in the three SU(2)
 * subgroups of Cabibbo and Marinari. */
#ifndef HG_LATTICE_KERNELS_HEATBATH_SITE_H
#define HG_LATTICE_KERNELS_HEATBATH_SITE_H

#include "core/random.h"
#include "lattice/kernels/links_site.h"

/* The matrix [a b; -conj(b) conj(a)]. */
typedef struct {
    hg_complex a, b;
} su2;

HG_SITE su2 su2_multiply(su2 g, su2 h) {
    const su2 product = {hg_csub(hg_cmul(g.a, h.a), hg_cmul(g.b, hg_conj(h.b))),
                         hg_cadd(hg_cmul(g.a, h.b), hg_cmul(g.b, hg_conj(h.a)))};
    return product;
}

HG_SITE void rotate_rows(su2 g, int i, int j, hg_su3 *m) {
    HG_UNROLL
    for (int k = 0; k < 3; k++) {
        const hg_complex upper = m->at[i][k];
        const hg_complex lower = m->at[j][k];
        m->at[i][k] = hg_cmad(g.a, upper, hg_cmul(g.b, lower));
        m->at[j][k] = hg_csub(hg_cmul(hg_conj(g.a), lower), hg_cmul(hg_conj(g.b), upper));
    }
}

/* Draws x in [-1, 1] with density sqrt(1 - x^2) exp(alpha x): by the method of Kennedy and
 * Pendleton, or by Creutz's where alpha is so small that theirs would rarely accept. */
HG_SITE double draw_half_trace(double alpha, hg_random *stream) {
    for (;;) {
        double r[4];
        hg_random_uniform(stream, r);
        if (alpha > 2) {
            const double c = cos(2 * M_PI * r[1]);
            const double delta = -(log(r[0]) + c * c * log(r[2])) / alpha;
            if (r[3] * r[3] <= 1 - delta / 2)
                return 1 - delta;
        } else {
            const double x = alpha > 0 ? 1 + log1p(r[0] * expm1(-2 * alpha)) / alpha : 1 - 2 * r[0];
            if (r[1] * r[1] <= 1 - x * x)
                return x;
        }
    }
}

HG_SITE su2 draw_su2(double alpha, hg_random *stream) {
    const double x = draw_half_trace(alpha, stream);
    double r[4];
    hg_random_uniform(stream, r);
    const double radius = sqrt(1 - x * x);
    const double height = 2 * r[0] - 1;
    const double ring = radius * sqrt(1 - height * height);
    const su2 g = {hg_cmake(x, radius * height),
                   hg_cmake(ring * cos(2 * M_PI * r[1]), ring * sin(2 * M_PI * r[1]))};
    return g;
}

HG_SITE void update_link(const hg_update_args *a, int64_t pair, bool heatbath) {
    const hg_brick *brick = &a->links.brick;
    const int pairs[4] = {(brick->local[0] + 1) / 2, brick->local[1], brick->local[2],
                          brick->local[3]};
    position p;
    hg_coordinates((int)pair, pairs, p.x);
    p.x[0] *= 2;
    p.x[0] += hg_parity(brick, p.x) != a->parity;
    if (p.x[0] == brick->local[0])
        return;

    hg_su3 staples = hg_su3_diagonal(0);
    for (int other = 1; other < 4; other++) {
        const int nu = (a->mu + other) % 4;
        staples = hg_su3_axpy(1, staple(&a->links, p, a->mu, 1, nu, 1), staples);
        staples = hg_su3_axpy(1, staple(&a->links, p, a->mu, 1, nu, -1), staples);
    }
    hg_su3 u = load_link(&a->links, p, a->mu);
    hg_su3 w = hg_su3_multiply(u, staples);
    hg_random stream = hg_random_stream(
        a->seed, HG_RANDOM_HEATBATH, (uint64_t)(4 * hg_global_site(brick, p.x) + a->mu), a->sweep);
    HG_UNROLL
    for (int subgroup = 0; subgroup < 3; subgroup++) {
        const int i = subgroup == 2 ? 1 : 0;
        const int j = subgroup == 0 ? 1 : 2;
        /* The subgroup sees w as (size / 2) times an SU(2) matrix, whose inverse is `undo`. */
        const hg_complex wa = hg_cadd(w.at[i][i], hg_conj(w.at[j][j]));
        const hg_complex wb = hg_csub(w.at[i][j], hg_conj(w.at[j][i]));
        const double size = sqrt(hg_cnorm2(wa) + hg_cnorm2(wb));
        if (!(size > 0))
            continue;
        const su2 undo = {hg_cscale(1 / size, hg_conj(wa)), hg_cscale(-1 / size, wb)};
        const su2 g = su2_multiply(heatbath ? draw_su2(a->beta * size / 3, &stream) : undo, undo);
        rotate_rows(g, i, j, &u);
        rotate_rows(g, i, j, &w);
    }
    store_link(&a->links, p, a->mu, hg_su3_reunitarize(u));
}

HG_SITE void heatbath_pair(const hg_update_args *a, int64_t pair, int column, int width) {
    (void)column;
    (void)width;
    update_link(a, pair, true);
}
HG_SHAPED_SCALAR_KERNEL(hg_heatbath_links, hg_update_args, heatbath_pair, 128, 3)

HG_SITE void overrelax_pair(const hg_update_args *a, int64_t pair, int column, int width) {
    (void)column;
    (void)width;
    update_link(a, pair, false);
}
HG_SHAPED_SCALAR_KERNEL(hg_overrelax_links, hg_update_args, overrelax_pair, 128, 3)

#endif
