#include "multigrid/krylov/gcr.h"
#include "tests/support/lattice.h"

#include <math.h>

enum { COLUMNS = 4, STEPS = 4 };

/* A cycle next to an eigenvalue of 0: it is exact, but answers one mode with new noise each time.
 */
typedef struct {
    test_lattice lattice;
    hg_gcr exact;
    hg_field mode, noise;
    double loudness;
    uint32_t calls;
} noisy_inverse;

static hg_status apply_noisy_inverse(void *self, hg_field z, hg_field r) {
    noisy_inverse *n = self;
    hg_blas *blas = &n->lattice.blas;
    hg_complex dots[2 * COLUMNS];
    double scales[COLUMNS];
    HG_TRY(hg_dots_to_host(blas, &n->mode, 1, r, dots));
    for (int c = 0; c < COLUMNS; c++)
        scales[c] = n->loudness * hypot(dots[c].re, dots[c].im) / dots[COLUMNS + c].re;
    HG_TRY(hg_field_randomize(n->noise, 2, n->calls++, 1));
    HG_TRY(hg_field_copy(hg_gcr_residual(&n->exact), r));
    HG_TRY(hg_scale(blas, hg_gcr_residual(&n->exact), true, scales, n->noise));
    return hg_gcr_solve(&n->exact, z, false, 0, 16);
}

static void noise_on_one_mode_does_not_stall_it(void **state) {
    noisy_inverse n = {0};
    test_lattice *l = &n.lattice;
    hg_field fields[4];
    hg_gcr gcr;
    lattice_open(*state, (int[]){4, 4, 4, 8}, NULL, 2, l);
    lattice_build_operator(l, NULL, 1);
    hg_operator *op = &l->action->base;
    const hg_field shape = hg_field_shape(&l->geometry, 12, COLUMNS, HG_SINGLE);
    assert_ok(l->context, hg_field_create_many(&l->pool, shape, HG_COUNT_OF(fields), fields));
    n.mode = fields[0];
    n.noise = fields[1];
    const hg_field x = fields[2];
    const hg_field scratch = fields[3];
    const hg_preconditioner cycle = {apply_noisy_inverse, &n, HG_SINGLE};
    assert_ok(l->context, hg_field_randomize(n.mode, 1, 0, 1));
    assert_ok(l->context, hg_gcr_create(&l->pool, op, &l->blas, scratch, NULL, 8, &n.exact));
    assert_ok(l->context, hg_gcr_create(&l->pool, op, &l->blas, scratch, &cycle, STEPS, &gcr));
    static const double LOUDNESS[] = {1, 2, 5, 20};
    for (int i = 0; i < HG_COUNT_OF(LOUDNESS); i++) {
        n.loudness = LOUDNESS[i];
        assert_ok(l->context, hg_field_copy(hg_gcr_residual(&gcr), n.mode));
        assert_ok(l->context, hg_gcr_solve(&gcr, x, false, 0, STEPS));
        assert_ok(l->context, hg_reduced_apply(op, n.noise, x, scratch));
        assert_at_most(field_difference(l, n.noise, n.mode), 0.01);
    }
    lattice_close(l);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(noise_on_one_mode_does_not_stall_it)};
    return hg_run_tests(argc, argv, tests, HG_COUNT_OF(tests));
}
