#include "multigrid/cycle/polynomial.h"

#include "multigrid/plan.h"

#include <math.h>

enum { POWERS = HG_MAX_DEGREE + 1 };

/* Ten times as much gives smoothers that diverge. */
static const double SMOOTH_WEIGHT = 0.3;

/* `products` is device memory for all the dots, so that the host waits only once. */
static hg_status measure_powers(hg_operator *op, const hg_blas *blas, const hg_field *powers,
                                hg_complex *products, double gram[POWERS][POWERS]) {
    const hg_field scratch = powers[POWERS];
    hg_context *context = op->geometry->context;
    const int width = scratch.width;
    const size_t stride = hg_only_counts(context) ? 0 : (size_t)(POWERS + 1) * width;
    const hg_polynomial power = {1, {1}};
    for (int j = 0; j < POWERS; j++) {
        hg_blas row = *blas;
        row.dots = products + j * stride;
        if (j > 0)
            HG_TRY(hg_relax(op, &power, powers[j], powers[j - 1], (hg_field){0}, scratch));
        HG_TRY(hg_dots(&row, powers, j + 1, powers[j]));
    }
    hg_complex dots[POWERS * (POWERS + 1) * HG_MAX_WIDTH];
    HG_TRY(hg_copy_and_wait(context, dots, products, sizeof *dots * POWERS * stride));
    for (int j = 0; j < POWERS; j++) {
        for (int i = 0; i <= j; i++) {
            gram[i][j] = 0;
            for (int column = 0; column < width; column++)
                gram[i][j] += stride ? dots[j * stride + (size_t)(i * width + column)].re : 1;
            gram[j][i] = gram[i][j];
        }
    }
    return HG_OK;
}

static hg_status probe(hg_pool *pool, hg_operator *op, hg_blas *blas, hg_precision precision,
                       uint64_t seed, hg_spectrum *spectrum) {
    const hg_field shape = hg_field_shape(op->geometry, op->components, 1, precision);
    hg_field powers[POWERS + 1];
    HG_TRY(hg_field_create_many(pool, shape, POWERS + 1, powers));
    hg_complex *products = NULL;
    HG_TRY(hg_agree(op->geometry->comm,
                    HG_ALLOCATE(pool, HG_DEVICE, products, POWERS * (POWERS + 1) * shape.width)));
    HG_TRY(hg_field_randomize(powers[0], seed, HG_MAX_LEVELS + 2, 0.5));
    HG_TRY(measure_powers(op, blas, powers, products, spectrum->gram[0]));

    const double growth = spectrum->gram[0][HG_MAX_DEGREE][HG_MAX_DEGREE] / spectrum->gram[0][0][0];
    double scales[HG_MAX_WIDTH];
    for (int column = 0; column < shape.width; column++)
        scales[column] = growth > 0 ? fmin(1 / sqrt(growth), 1e6) : 0;
    HG_TRY(hg_scale(blas, powers[0], false, scales, powers[HG_MAX_DEGREE]));
    return measure_powers(op, blas, powers, products, spectrum->gram[1]);
}

hg_status hg_probe_spectrum(hg_operator *op, hg_blas *blas, hg_precision precision, uint64_t seed,
                            hg_spectrum *spectrum) {
    hg_pool pool = {.context = op->geometry->context};
    const hg_status status = probe(&pool, op, blas, precision, seed, spectrum);
    hg_pool_release(&pool);
    return status;
}

double hg_spectral_radius(const hg_spectrum *spectrum) {
    /* Without a gap, the norm of M^n v still falls, like n^-1.5. */
    const double gapless = pow(1 - 0.5 / HG_MAX_DEGREE, 1.5);
    const double last = spectrum->gram[1][HG_MAX_DEGREE][HG_MAX_DEGREE];
    if (!isfinite(last))
        return INFINITY;
    return last > 0 ? sqrt(last / spectrum->gram[1][HG_MAX_DEGREE - 1][HG_MAX_DEGREE - 1]) / gapless
                    : 0;
}

bool hg_has_outliers(const hg_spectrum *spectrum) {
    return !(hg_spectral_radius(spectrum) < 1.08);
}

/* From the coefficients of q, in any normalisation. */
static hg_polynomial from_coefficients(const double *coefficients, int degree) {
    hg_polynomial polynomial = {.degree = degree};
    double tail = coefficients[degree];
    for (int k = 0; k < degree; k++) {
        const double longer = tail + coefficients[degree - 1 - k];
        polynomial.weights[k] = tail / longer;
        tail = longer;
    }
    return polynomial;
}

hg_polynomial hg_richardson_polynomial(int degree, double weight) {
    double coefficients[POWERS] = {1};
    for (int step = 1; step <= degree; step++)
        for (int j = step; j >= 0; j--)
            coefficients[j] =
                (1 - weight) * coefficients[j] + (j ? weight * coefficients[j - 1] : 0);
    return from_coefficients(coefficients, degree);
}

static double objective_entry(const hg_spectrum *spectrum, double smooth_weight, int i, int j) {
    const double rounding2 = 1e-6; /* keeps the coefficients small enough for 16 bits */
    double entry = spectrum->gram[0][i][j] / spectrum->gram[0][0][0];
    if (isnormal(spectrum->gram[1][HG_MAX_DEGREE][HG_MAX_DEGREE]))
        entry += smooth_weight * spectrum->gram[1][i][j] / spectrum->gram[1][0][0];
    return i == j ? entry + rounding2 * (1 + entry) : entry;
}

/* The coefficients are along G^-1 (1, ..., 1), by a Cholesky factor of the objective's matrix G.
 * Returns the degree that was reached. */
static int minimize(const hg_spectrum *spectrum, double smooth_weight, int degree,
                    double coefficients[POWERS]) {
    double factor[POWERS][POWERS] = {{0}};
    for (int i = 0; i <= degree; i++) {
        coefficients[i] = 1;
        for (int j = 0; j <= i; j++) {
            double sum = objective_entry(spectrum, smooth_weight, i, j);
            for (int k = 0; k < j; k++)
                sum -= factor[i][k] * factor[j][k];
            factor[i][j] = i == j ? sqrt(sum) : sum / factor[j][j];
            coefficients[i] = i == j ? coefficients[i] / factor[i][i]
                                     : coefficients[i] - factor[i][j] * coefficients[j];
        }
        if (!isnormal(coefficients[i]) || !isnormal(factor[i][i]))
            degree = i - 1;
    }
    for (int i = degree; i >= 0; i--) {
        for (int k = i + 1; k <= degree; k++)
            coefficients[i] -= factor[k][i] * coefficients[k];
        coefficients[i] /= factor[i][i];
    }
    return degree;
}

static bool amplifies_smooth_vector(const hg_spectrum *spectrum, const double *coefficients,
                                    int degree) {
    double at_one = 0;
    double norm2 = 0;
    for (int i = 0; i <= degree; i++) {
        at_one += coefficients[i];
        for (int j = 0; j <= degree; j++)
            norm2 += coefficients[i] * coefficients[j] * spectrum->gram[1][i][j];
    }
    return norm2 > at_one * at_one * spectrum->gram[1][0][0];
}

hg_polynomial hg_fit_polynomial(const hg_spectrum *spectrum, int degree) {
    double coefficients[POWERS] = {0};
    degree = minimize(spectrum, 0, degree, coefficients);
    if (!amplifies_smooth_vector(spectrum, coefficients, degree))
        degree = minimize(spectrum, SMOOTH_WEIGHT, degree, coefficients);
    return degree < 1 ? hg_richardson_polynomial(1, 1) : from_coefficients(coefficients, degree);
}

/* Runs `hop` with M in place of K. Its `in` then becomes the result, which is in `out` unless more
 * steps follow. */
static hg_status take_step(hg_operator *op, hg_hop *hop, int steps_after, hg_field scratch) {
    if (op->geometry->parities == 2) {
        const hg_field odd = hg_with_parity(scratch, 1);
        HG_TRY(op->hop(op, &(hg_hop){.out = odd, .in = hop->in, .beta = 1}));
        hop->in = odd;
    } else if (steps_after % 2) {
        hop->out = scratch; /* a hop cannot work in place */
    }
    HG_TRY(op->hop(op, hop));
    hop->in = hop->out;
    return HG_OK;
}

hg_status hg_relax(hg_operator *op, const hg_polynomial *polynomial, hg_field x, hg_field start,
                   hg_field rhs, hg_field scratch) {
    hg_hop hop = {.in = start};
    for (int k = 0; k < polynomial->degree; k++) {
        const double weight = polynomial->weights[k];
        hop = (hg_hop){.out = x,
                       .in = hop.in,
                       .x = weight == 1 ? (hg_field){0} : start,
                       .b = rhs,
                       .alpha = 1 - weight,
                       .beta = weight};
        HG_TRY(take_step(op, &hop, polynomial->degree - 1 - k, scratch));
    }
    return HG_OK;
}

/* x = start + sum_j factors[j] M^j (rhs - S start), by Horner's rule. */
hg_status hg_smooth(hg_operator *op, const hg_polynomial *polynomial, hg_field x, hg_field start,
                    hg_field rhs, hg_field scratch) {
    const int degree = polynomial->degree;
    if (degree < 3)
        return hg_relax(op, polynomial, x, start, rhs, scratch);
    double factors[HG_MAX_DEGREE];
    for (int j = 0; j < degree; j++)
        factors[j] = polynomial->weights[degree - 1 - j] * (j ? factors[j - 1] : 1);
    HG_TRY(hg_reduced_residual(op, rhs, rhs, start, scratch));
    hg_hop hop = {.in = rhs};
    for (int j = degree - 2; j >= 0; j--) {
        hop = (hg_hop){.out = x,
                       .in = hop.in,
                       .x = rhs,
                       .b = j == 0 ? start : (hg_field){0},
                       .alpha = factors[j],
                       .beta = j == degree - 2 ? factors[j + 1] : 1};
        HG_TRY(take_step(op, &hop, j, scratch));
    }
    return HG_OK;
}
