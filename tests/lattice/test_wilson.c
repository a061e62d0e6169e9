/* The operator against its definition in docs/conventions.md, evaluated naively on the host. */
#include "tests/support/lattice.h"

#include <math.h>
#include <string.h>

#define PHASES .boundary_phase = {{0.6, 0.8}, {1, 0}, {0, -1}, {-1, 0}}
static const hg_action_parameters CLOVER = {.mass = -0.2, .csw = 1.3, PHASES};
static const hg_action_parameters OTHERS[] = {
    {.mass = -0.2, .csw = 1.3, PHASES, .mu = 0.3},
    {.mass = -0.4, PHASES},
    {.mass = -0.4, PHASES, .mu = 0.3, .anisotropy = 2},
    {.mass = -0.4, PHASES, .mu = 0.3, .has_csw_t = true, .csw_t = 0.9},
    {.mass = 0.1, .csw = 1.9, PHASES, .exponential_clover = true},
    {.mass = 0.1,
     .csw = 1.6,
     PHASES,
     .mu = -0.1,
     .exponential_clover = true,
     .anisotropy = 3.5,
     .nu = 1.2,
     .has_csw_t = true,
     .csw_t = 0.9}};

typedef struct {
    const hg_action_parameters *quark;
    const int *size;
    const double complex *links, *in;
    int width;
} definition;

/* path = path times the link from x along `step` axis, and x moves on. Returns the boundary phase.
 */
static double complex walk(const definition *d, int x[4], int axis, int step,
                           double complex path[3][3]) {
    const int from = x[axis];
    const int to = (from + step + d->size[axis]) % d->size[axis];
    x[axis] = step > 0 ? from : to;
    const double complex *u = &d->links[(4 * hg_lexical(x, d->size) + axis) * 9];
    x[axis] = to;
    double complex product[3][3] = {{0}};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 3; k++)
                product[i][j] += path[i][k] * (step > 0 ? u[3 * k + j] : conj(u[3 * j + k]));
    memcpy(path, product, sizeof product);
    const hg_complex phase = d->quark->boundary_phase[axis];
    return to == from + step ? 1 : phase.re + I * step * phase.im;
}

/* out += (spin x colour) in(x) */
static void add_term(const definition *d, const int x[4], double complex spin[4][4],
                     double complex colour[3][3], double complex *out) {
    const double complex *in = &d->in[hg_lexical(x, d->size) * 12 * d->width];
    for (int i = 0; i < 12; i++)
        for (int j = 0; j < 12; j++)
            for (int c = 0; spin[i % 4][j % 4] != 0 && c < d->width; c++)
                out[i * d->width + c] +=
                    spin[i % 4][j % 4] * colour[i / 4][j / 4] * in[j * d->width + c];
}

static void add_clover_plane(const definition *d, const int x[4], int mu, int nu, double csw,
                             double complex clover[12][12]) {
    const int sides[4][2] = {{mu, 1}, {nu, 1}, {mu, -1}, {nu, -1}};
    double complex f[3][3] = {{0}};
    for (int leaf = 0; leaf < 4; leaf++) {
        double complex loop[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
        int y[4] = {x[0], x[1], x[2], x[3]};
        for (int side = leaf; side < leaf + 4; side++)
            walk(d, y, sides[side % 4][0], sides[side % 4][1], loop);
        for (int i = 0; i < 9; i++)
            f[i / 3][i % 3] += (loop[i / 3][i % 3] - conj(loop[i % 3][i / 3])) / 8;
    }
    double complex spin[4][4] = {{0}};
    for (int i = 0; i < 16; i++)
        for (int k = 0; k < 4; k++)
            spin[i / 4][i % 4] -= csw / 2 * TEST_GAMMA[mu][i / 4][k] * TEST_GAMMA[nu][k][i % 4];
    for (int i = 0; i < 12; i++)
        for (int j = 0; j < 12; j++)
            clover[i][j] += spin[i % 4][j % 4] * f[i / 4][j / 4];
}

static double anisotropy_of(const hg_action_parameters *quark) {
    return quark->anisotropy > 0 ? quark->anisotropy : 1;
}

static double spatial_hop_of(const hg_action_parameters *quark) {
    return (quark->nu > 0 ? quark->nu : 1) / anisotropy_of(quark);
}

/* The standard clover term is the exponential's series up to the first order. */
static void apply_site_term(const definition *d, const int x[4], double complex *out) {
    const hg_action_parameters *q = d->quark;
    const double diagonal = 1 + 3 * spatial_hop_of(q) + q->mass;
    const double csw_t = q->has_csw_t ? q->csw_t : q->csw;
    double complex clover[12][12] = {{0}};
    for (int nu = 1; nu < 4; nu++)
        for (int mu = 0; mu < nu; mu++)
            add_clover_plane(d, x, mu, nu, nu == 3 ? csw_t : q->csw / anisotropy_of(q), clover);
    for (int c = 0; c < d->width; c++) {
        double complex term[12];
        for (int i = 0; i < 12; i++) {
            const double complex in = d->in[(hg_lexical(x, d->size) * 12 + i) * d->width + c];
            term[i] = diagonal * in;
            out[i * d->width + c] = term[i] + I * q->mu * TEST_GAMMA[4][i % 4][i % 4] * in;
        }
        for (int n = 1; n <= (q->exponential_clover ? 24 : 1); n++) {
            double complex next[12] = {0};
            for (int i = 0; i < 144; i++)
                next[i / 12] += clover[i / 12][i % 12] * term[i % 12] / (n * diagonal);
            for (int i = 0; i < 12; i++) {
                term[i] = next[i];
                out[i * d->width + c] += term[i];
            }
        }
    }
}

static void apply_at(const definition *d, const int x[4], double complex *out) {
    apply_site_term(d, x, out);
    for (int mu = 0; mu < 4; mu++) {
        const double hop = mu < 3 ? spatial_hop_of(d->quark) : 1;
        for (int step = -1; step <= 1; step += 2) {
            double complex link[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
            double complex spin[4][4];
            int y[4] = {x[0], x[1], x[2], x[3]};
            const double complex phase = walk(d, y, mu, step, link);
            for (int i = 0; i < 16; i++)
                spin[i / 4][i % 4] =
                    -0.5 * hop * phase * ((i % 5 == 0) - step * TEST_GAMMA[mu][i / 4][i % 4]);
            add_term(d, y, spin, link, out);
        }
    }
}

/* Each rank evaluates its own brick. */
static double complex *apply_definition(test_lattice *l, const hg_field in[2]) {
    const definition d = {&l->action->parameters, l->grid.global, gather_links(l),
                          gather_pair(l, in), in[0].width};
    const int64_t count = hg_volume(d.size) * 12 * d.width;
    double complex *out = NULL;
    assert_ok(l->context, HG_ALLOCATE(&l->pool, HG_HOST, out, count));
    int at[4] = {0};
    do {
        const int64_t site = hg_global_site(&l->geometry.brick, at);
        int x[4];
        hg_coordinates((int)site, d.size, x);
        apply_at(&d, x, &out[site * 12 * d.width]);
    } while (hg_next_site(at, l->grid.local));
    assert_ok(l->context, hg_sum(l->comm, (double *)out, 2 * (size_t)count));
    return out;
}

static void check_against_definition(test_lattice *l, int columns) {
    hg_field in[2];
    random_pair(l, hg_field_shape(&l->geometry, 12, columns, HG_DOUBLE), 1, in);
    const double complex *expected = apply_definition(l, in);
    for (hg_precision p = hg_lowest_precision(l->context->device.is_gpu); p <= HG_DOUBLE; p++) {
        hg_field narrow[2];
        hg_field out[2];
        hg_field back[2];
        converted_pair(l, in, p, narrow);
        converted_pair(l, in, p, out);
        converted_pair(l, in, p, back);
        assert_ok(l->context, hg_apply(&l->action->base, out, narrow));
        assert_at_most(array_difference(gather_pair(l, out), expected,
                                        hg_volume(l->grid.global) * 12 * in[0].width),
                       rounding_of(p));
        for (int parity = 0; parity < 2; parity++) {
            hg_operator *op = &l->action->base;
            assert_ok(l->context, op->diagonal(op, out[parity], narrow[parity], false));
            assert_ok(l->context, op->diagonal(op, back[parity], out[parity], true));
        }
        assert_at_most(pair_difference(l, back, in), rounding_of(p));
    }
}

static void check_adjoint(test_lattice *l) {
    hg_field u[2];
    hg_field v[2];
    hg_field image[2];
    const hg_field shape = hg_field_shape(&l->geometry, 12, 4, HG_DOUBLE);
    random_pair(l, shape, 2, u);
    random_pair(l, shape, 3, v);
    random_pair(l, shape, 4, image);
    double complex forward[8];
    double complex backward[8];
    assert_ok(l->context, hg_reduced_apply(&l->action->base, image[0], v[0], image[1]));
    assert_ok(l->context, hg_dots_to_host(&l->blas, u, 1, image[0], (hg_complex *)forward));
    assert_ok(l->context, hg_reduced_apply_dagger(&l->action->base, image[0], u[0], image[1]));
    assert_ok(l->context, hg_dots_to_host(&l->blas, image, 1, v[0], (hg_complex *)backward));
    assert_at_most(array_difference(forward, backward, 4), 1e-13);

    hg_operator *op = &l->action->base;
    assert_ok(l->context, op->diagonal(op, image[0], v[0], false));
    assert_ok(l->context, hg_dots_to_host(&l->blas, u, 1, image[0], (hg_complex *)forward));
    assert_ok(l->context, op->diagonal_adjoint(op, image[0], u[0]));
    assert_ok(l->context, hg_dots_to_host(&l->blas, image, 1, v[0], (hg_complex *)backward));
    assert_at_most(array_difference(forward, backward, 4), 1e-13);
}

static void check_grid(const hg_comm *world, const int size[4], const int ranks[4], int columns) {
    test_lattice l;
    lattice_open(world, size, ranks, 2, &l);
    lattice_build_operator(&l, &CLOVER, CLOVER.mass);
    check_against_definition(&l, columns);
    check_adjoint(&l);
    lattice_close(&l);
}

static void matches_its_definition_with_each_axis_split(void **state) {
    static const int COLUMNS[4] = {1, 3, 12, 5};
    const hg_comm *world = *state;
    if (world->size == 16) {
        check_grid(world, (int[]){6, 6, 6, 6}, (int[]){2, 2, 2, 2}, 4);
        return;
    }
    for (int axis = 0; axis < 4; axis++) {
        int size[4] = {4, 2, 4, 6};
        int ranks[4] = {1, 1, 1, 1};
        size[axis] = world->size == 1 ? 20 : 12;
        ranks[axis] = world->size;
        check_grid(world, size, ranks, COLUMNS[axis]);
    }
    if (world->size == 4)
        check_grid(world, (int[]){6, 4, 6, 4}, (int[]){2, 1, 2, 1}, 12);
}

static void check_fused_inverse(test_lattice *l) {
    hg_operator *op = &l->action->base;
    hg_field wide[2];
    random_pair(l, hg_field_shape(&l->geometry, 12, 4, HG_DOUBLE), 5, wide);
    for (hg_precision p = hg_lowest_precision(l->context->device.is_gpu); p <= HG_DOUBLE; p++) {
        hg_field in[2];
        hg_field fused[2];
        hg_field apart[2];
        converted_pair(l, wide, p, in);
        converted_pair(l, wide, p, fused);
        converted_pair(l, wide, p, apart);
        assert_ok(l->context,
                  op->hop(op, &(hg_hop){.out = in[1], .in = in[0], .beta = 1, .plain = true}));
        assert_ok(l->context, op->diagonal(op, apart[1], in[1], true));
        assert_ok(l->context, op->hop(op, &(hg_hop){.out = fused[1], .in = in[0], .beta = 1}));
        assert_at_most(field_difference(l, fused[1], apart[1]), rounding_of(p));
    }
}

static double complex product_with_image(test_lattice *l, const hg_field u[2],
                                         const hg_field v[2]) {
    hg_field image[2];
    double complex dots[2][8];
    converted_pair(l, v, HG_DOUBLE, image);
    assert_ok(l->context, hg_apply(&l->action->base, image, v));
    for (int p = 0; p < 2; p++)
        assert_ok(l->context, hg_dots_to_host(&l->blas, &u[p], 1, image[p], (hg_complex *)dots[p]));
    return dots[0][0] + dots[1][0];
}

/* <u, D v> is the conjugate of <R v, D' R u>. */
static void check_reflection(test_lattice *l) {
    hg_field u[2];
    hg_field v[2];
    hg_operator_change change;
    random_pair(l, hg_field_shape(&l->geometry, 12, 4, HG_DOUBLE), 6, u);
    random_pair(l, u[0], 7, v);
    const double complex forward = product_with_image(l, u, v);
    const hg_action_parameters adjoint = hg_action_adjoint(&l->action->parameters);
    assert_ok(l->context, hg_action_become(l->action, &adjoint, &change));
    assert_true(change.is_shift && change.shift[0].re == 0);
    assert_true(change.shift[0].im == 2 * adjoint.mu && change.shift[1].im == -2 * adjoint.mu);
    assert_ok(l->context, hg_action_reflect(l->action, u));
    assert_ok(l->context, hg_action_reflect(l->action, v));
    assert_at_most(cabs(conj(product_with_image(l, v, u)) / forward - 1), 1e-12);
}

static void the_other_actions_match_their_definitions_after_a_change_of_mass(void **state) {
    const hg_comm *world = *state;
    if (world->size > 2)
        skip();
    test_lattice l;
    lattice_open(world, (int[]){4, 2, 4, 4}, NULL, 2, &l);
    for (int i = 0; i < HG_COUNT_OF(OTHERS); i++) {
        hg_operator_change change;
        lattice_build_operator(&l, &OTHERS[i], 0.5);
        assert_false(hg_action_can_become(&OTHERS[i], &CLOVER));
        assert_ok(l.context, hg_action_become(l.action, &OTHERS[i], &change));
        assert_int_equal(change.is_shift, !OTHERS[i].exponential_clover);
        check_against_definition(&l, 3);
        check_fused_inverse(&l);
        check_adjoint(&l);
        check_reflection(&l);
    }
    hg_action_parameters too_light = l.action->parameters;
    too_light.mass = -2.1;
    assert_int_equal(hg_action_become(l.action, &too_light, &(hg_operator_change){0}),
                     HG_BAD_INPUT);
    lattice_close(&l);
}

/* The relative error in the size of K v. Rounding errors that are random cancel in it. */
static double bias_of_hop(test_lattice *l, hg_precision precision) {
    hg_operator *op = &l->action->base;
    hg_field exact[2];
    hg_field narrow[2];
    hg_field rounded[2];
    double complex dots[8];
    random_pair(l, hg_field_shape(&l->geometry, 12, 4, precision), 8, narrow);
    converted_pair(l, narrow, HG_DOUBLE, exact);
    assert_ok(l->context, op->hop(op, &(hg_hop){.out = exact[1], .in = exact[0], .beta = 1}));
    assert_ok(l->context, op->hop(op, &(hg_hop){.out = narrow[1], .in = narrow[0], .beta = 1}));
    converted_pair(l, narrow, HG_DOUBLE, rounded);
    assert_ok(l->context, hg_dots_to_host(&l->blas, &exact[1], 1, rounded[1], (hg_complex *)dots));
    return fabs(creal(dots[0] / dots[4]) - 1);
}

static void low_precision_keeps_the_mass_of_a_wilson_quark(void **state) {
    static const double KAPPAS[] = {0.1569, 0.157, 0.1675, 0.1688};
    const hg_comm *world = *state;
    if (world->size > 2)
        skip();
    test_lattice l;
    lattice_open(world, (int[]){8, 4, 4, 8}, NULL, 2, &l);
    for (int i = 0; i < 2 * HG_COUNT_OF(KAPPAS); i++) {
        const hg_action_parameters quark = {PHASES, .open_time = i % 2, .cf = 1,
                                            .mu = 0.01 * (i % 3)};
        lattice_build_operator(&l, &quark, hg_mass_of_kappa(KAPPAS[i / 2]));
        check_fused_inverse(&l);
        assert_at_most(bias_of_hop(&l, HG_SINGLE), 1e-8);
        if (l.context->device.is_gpu)
            assert_at_most(bias_of_hop(&l, HG_HALF), 5e-5);
    }
    lattice_close(&l);
}

static void a_singular_clover_block_is_reported(void **state) {
    test_lattice l;
    lattice_open(*state, (int[]){4, 4, 4, 12}, NULL, 0, &l);
    lattice_build_operator(&l, NULL, 0);
    hg_action_parameters singular = l.action->parameters;
    singular.mass = -4;
    assert_int_equal(hg_action_become(l.action, &singular, &(hg_operator_change){0}), HG_NUMERICAL);
    assert_non_null(strstr(l.context->error, "singular"));
    lattice_close(&l);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_its_definition_with_each_axis_split),
        cmocka_unit_test(the_other_actions_match_their_definitions_after_a_change_of_mass),
        cmocka_unit_test(low_precision_keeps_the_mass_of_a_wilson_quark),
        cmocka_unit_test(a_singular_clover_block_is_reported),
    };
    return hg_run_tests(argc, argv, tests, HG_COUNT_OF(tests));
}
