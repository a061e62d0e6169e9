/* Polynomial relaxation of a reduced system S = 1 - M, fitted to its spectrum.
 *
 * n steps of  y <- (1 - w_k) y_0 + w_k (M y + rhs)  multiply the error of y_0 by a polynomial q(M)
 * of degree n with q(1) = 1, and reach any such polynomial. Each step is fused into its hops, and
 * needs no reduction. The fit minimises |q(M) v|^2 + 0.3 |q(M) u|^2 for unit noise v and the
 * smooth unit vector u along M^12 v: the first term keeps the whole spectrum damped, and the second
 * presses on its low end. With the first alone, q is the GMRES polynomial (Loe and Morgan, 2022).
 * That one is taken if it amplifies u. The low end then lies past 0, where no q can damp it, and
 * the attempt would only spoil the rest. */
#ifndef HG_MULTIGRID_CYCLE_POLYNOMIAL_H
#define HG_MULTIGRID_CYCLE_POLYNOMIAL_H

#include "lattice/actions/operator.h"
#include "lattice/fields/blas.h"

enum { HG_MAX_DEGREE = 12 };

/* Re <M^i v, M^j v>, for v and for u. */
typedef struct {
    double gram[2][HG_MAX_DEGREE + 1][HG_MAX_DEGREE + 1];
} hg_spectrum;

typedef struct {
    int degree;
    double weights[HG_MAX_DEGREE];
} hg_polynomial;

/* Collective. It costs 24 products with one column. */
hg_status hg_probe_spectrum(hg_operator *op, hg_blas *blas, hg_precision precision, uint64_t seed,
                            hg_spectrum *spectrum);

/* Collective. x = the relaxation of `start`, which is left as it is. An empty `rhs` stands for 0,
 * and `scratch` is a field like x. */
hg_status hg_relax(hg_operator *op, const hg_polynomial *polynomial, hg_field x, hg_field start,
                   hg_field rhs, hg_field scratch);

/* Collective. The same for an `rhs` that may be overwritten. Most of its steps read one field
 * fewer. */
hg_status hg_smooth(hg_operator *op, const hg_polynomial *polynomial, hg_field x, hg_field start,
                    hg_field rhs, hg_field scratch);

/* The rest is not collective. */

/* The degree is lower than asked for where the higher powers overflowed. */
hg_polynomial hg_fit_polynomial(const hg_spectrum *spectrum, int degree);

/* `degree` steps of y <- y + weight (rhs - S y). */
hg_polynomial hg_richardson_polynomial(int degree, double weight);

/* An estimate of M's spectral radius. It is 1 or so for any light quark. */
double hg_spectral_radius(const hg_spectrum *spectrum);

/* Whether M has eigenvalues well outside the unit circle. On a coarse level they come from modes
 * that lie within one aggregate, and a fit that damps them is poor for all others. */
bool hg_has_outliers(const hg_spectrum *spectrum);

#endif
