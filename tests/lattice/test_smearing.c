/* Gaussian smearing against its definition in docs/measurements.md, evaluated on the host. */
#include "lattice/gauge/link_smearing.h"
#include "lattice/measure/source.h"
#include "tests/support/lattice.h"

#include <math.h>
#include <string.h>

/* A GPU's squares of four sites then have neighbours, and the last ones stick out. */
static const int SIZE[4] = {10, 6, 4, 4};

static void open_split(const hg_comm *world, test_lattice *l, hg_smearing *how) {
    const int ranks[4] = {1, world->size == 4 ? 2 : world->size, 1, world->size == 4 ? 2 : 1};
    lattice_open(world, SIZE, ranks, 1, l);
    *how = (hg_smearing){&l->gauge, 1.1, 3, {0.3, 0, 1}, {0, 0.4, -0.7}};
}

/* out += weight (the hop to x from one step away), for `numbers` per colour. */
static void add_hop(const hg_smearing *how, const double complex *links, const int x[4], int d,
                    int numbers, const double complex *in, double complex *out) {
    const int axis = d / 2;
    const int step = hg_direction_step(d);
    int y[4] = {x[0], x[1], x[2], x[3]};
    y[axis] = (x[axis] + step + SIZE[axis]) % SIZE[axis];
    const double turns =
        (y[axis] != x[axis] + step) * how->twist[axis] - 2 * how->boost[axis] / SIZE[axis];
    const double complex weight =
        how->width * how->width / (4 * how->steps) * cexp(I * M_PI * step * turns);
    const double complex *u = &links[(4 * hg_lexical(step > 0 ? x : y, SIZE) + axis) * 9];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            for (int n = 0; n < numbers; n++)
                out[(3 * hg_lexical(x, SIZE) + i) * numbers + n] +=
                    weight * (step > 0 ? u[3 * i + j] : conj(u[3 * j + i])) *
                    in[(3 * hg_lexical(y, SIZE) + j) * numbers + n];
}

static double complex *smear_by_definition(test_lattice *l, const hg_smearing *how,
                                           const hg_field field[2]) {
    const int numbers = field[0].components / 3 * field[0].width;
    const double complex *links = gather_links(l);
    double complex *in = gather_pair(l, field);
    for (int step = 0; step < how->steps; step++) {
        double complex *out = gather_pair(l, field);
        for (int64_t i = 0; i < 3 * hg_volume(SIZE) * numbers; i++)
            out[i] = (1 - 1.5 * how->width * how->width / how->steps) * in[i];
        int x[4] = {0};
        do {
            for (int d = 0; d < 6; d++)
                add_hop(how, links, x, d, numbers, in, out);
        } while (hg_next_site(x, SIZE));
        in = out;
    }
    return in;
}

static void assert_field_is(test_lattice *l, const hg_field field[2],
                            const double complex *values) {
    assert_at_most(array_difference(gather_pair(l, field), values,
                                    hg_volume(SIZE) * field[0].components * field[0].width),
                   1e-14);
}

static void fields_are_smeared_as_defined_and_the_input_is_kept(void **state) {
    test_lattice l;
    hg_smearing how;
    open_split(*state, &l, &how);
    for (how.steps = 0; how.steps <= 3; how.steps++) {
        hg_field in[2];
        hg_field out[2];
        hg_field scratch[2];
        const hg_field shape = hg_field_shape(&l.geometry, 12, how.steps % 2 ? 12 : 3, HG_DOUBLE);
        random_pair(&l, shape, 1, in);
        random_pair(&l, shape, 2, out);
        random_pair(&l, shape, 3, scratch);
        const double complex *expected = smear_by_definition(&l, &how, in);
        assert_ok(l.context, hg_smear_quarks(&how, out, in, scratch));
        assert_field_is(&l, out, expected);

        double complex *partly = gather_pair(&l, in);
        const size_t slice = (size_t)hg_volume(SIZE) / SIZE[3] * 12 * shape.width;
        memcpy(partly + 2 * slice, expected + 2 * slice, slice * sizeof *partly);
        assert_ok(l.context, hg_smear_time_slice(&how, 2, in, in, scratch));
        assert_field_is(&l, in, partly);
    }
    lattice_close(&l);
}

static void a_source_is_smeared_as_colour_vectors(void **state) {
    test_lattice l;
    hg_smearing how;
    open_split(*state, &l, &how);
    const hg_source source = {.shape = HG_POINT_SOURCE, .position = {3, 5, 0, 3}};
    hg_field field[2];
    random_pair(&l, hg_field_shape(&l.geometry, 12, 5, HG_DOUBLE), 1, field);
    assert_ok(l.context, hg_fill_source(field, &source, 6, 5));
    const double complex *expected = smear_by_definition(&l, &how, field);
    assert_ok(l.context, hg_fill_smeared_source(field, &source, &how, 6, 5));
    assert_field_is(&l, field, expected);
    lattice_close(&l);
}

static void link_smearing_keeps_its_input_and_the_other_axes(void **state) {
    test_lattice l;
    hg_smearing unused;
    open_split(*state, &l, &unused);
    const double complex *before = gather_links(&l);
    for (hg_link_smearing_kind kind = HG_STOUT_SMEARING; kind <= HG_APE_SMEARING; kind++) {
        hg_gauge smeared;
        double plaquettes[2];
        double trace = 0;
        assert_ok(
            l.context,
            hg_smear_links(&l.gauge, &(hg_link_smearing){kind, 3, 0.1, HG_SPATIAL_AXES}, &smeared));
        assert_memory_equal(gather_links(&l), before, sizeof *before * 36 * hg_volume(SIZE));
        assert_ok(l.context, hg_gauge_measure(&l.gauge, &plaquettes[0], &trace));
        assert_ok(l.context, hg_gauge_measure(&smeared, &plaquettes[1], &trace));
        assert_at_most(plaquettes[0] + 0.05, plaquettes[1]);
        hg_gauge_swap(&l.gauge, &smeared);
        const double complex *after = gather_links(&l);
        for (int64_t site = 0; site < hg_volume(SIZE); site++)
            assert_memory_equal(after + 36 * site + 27, before + 36 * site + 27, 9 * sizeof *after);
        hg_gauge_swap(&l.gauge, &smeared);
        hg_gauge_destroy(&smeared);
    }
    lattice_close(&l);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_are_smeared_as_defined_and_the_input_is_kept),
        cmocka_unit_test(a_source_is_smeared_as_colour_vectors),
        cmocka_unit_test(link_smearing_keeps_its_input_and_the_other_axes),
    };
    return hg_run_tests(argc, argv, tests, HG_COUNT_OF(tests));
}
