/* UCX and its rails, on loopback and shared memory; and traffic between pretended nodes. */
#include "fft3d/tuner.h"
#include "tests/comm/exchange_check.h"
#include "tests/fft3d/pretend_nodes.h"
#include "tests/fft3d/reference.h"
#include "tests/support/scratch_cache.h"

#include <string.h>

#ifdef HG_UCX_HAS_LOOPBACK
static const hg_transport_options TWO_RAILS = {.kind = HG_TRANSPORT_UCX, .rails = "lo, memory"};
#else
static const hg_transport_options TWO_RAILS = {.kind = HG_TRANSPORT_UCX, .rails = "memory, memory"};
#endif
static const hg_fft3d_problem PROBLEM = {.shape = {40, 36, 50}, .batch = 1, .precision = HG_DOUBLE};

static void skip_without_ucx(void) {
#ifndef HG_HAS_UCX
    skip();
#endif
}

static void skip_without_loopback(void) {
#ifndef HG_UCX_HAS_LOOPBACK
    skip();
#endif
}

static void assert_refused(const hg_comm *comm, const char *rails, const char *cause) {
    hg_transport *transport = NULL;
    assert_int_equal(hg_transport_open(comm, &(hg_transport_options){.rails = rails}, &transport),
                     HG_BAD_INPUT);
    assert_null(transport);
    assert_non_null(strstr(comm->context->error, cause));
}

static void sweep_on_two_rails(void **state) {
    skip_without_ucx();
    const hg_comm *world = *state;
    hg_sweep_transforms(world, &TWO_RAILS, world->context->device.is_gpu ? 1 : 4);
    hg_assert_transforms(world, PROBLEM, &(hg_fft3d_choices){.chunks = 2, .transport = TWO_RAILS},
                         true);
}

static void each_rule_loads_the_rails_that_it_names(void **state) {
    skip_without_ucx();
    const hg_comm *world = *state;
    for (int rule = HG_RAILS_BY_MESSAGE; rule < HG_RAILS_ONLY + 2; rule++) {
        hg_transport_options options = TWO_RAILS;
        options.rail_rule = rule;
        hg_transport *transport = NULL;
        assert_ok(world->context, hg_transport_open(world, &options, &transport));
        assert_int_equal(hg_transport_rail_count(transport), 2);
        hg_assert_exchanges(world, transport, 2);
        for (int rail = 0; rail < 2; rail++) {
            double bytes = (double)hg_transport_rail_bytes(transport, rail);
            assert_ok(world->context, hg_sum(world, &bytes, 1));
            assert_int_equal(bytes > 0, rule < HG_RAILS_ONLY || rule == HG_RAILS_ONLY + rail);
        }
        hg_transport_close(transport);
    }
}

static void a_misspelt_rail_is_refused(void **state) {
#ifdef HG_HAS_UCX
    assert_refused(*state, "lo memroy", "no device \"memroy\"");
    assert_refused(*state, "l0", " lo");
    assert_refused(*state, "lo lo lo lo lo lo lo lo lo", "at most 8");
#else
    assert_refused(*state, "lo", "no UCX support");
#endif
}

static void sweep_on_two_nodes(void **state) {
    hg_comm comm = hg_begin_two_nodes(*state);
    hg_sweep_transforms(&comm, &(hg_transport_options){0}, comm.context->device.is_gpu ? 3 : 10);
    const hg_transport_options staged = {.kind = HG_TRANSPORT_STAGED};
    hg_sweep_transforms(&comm, &staged, comm.context->device.is_gpu ? 3 : 10);
    hg_assert_exchanges(&comm, NULL, 2);
    hg_end_two_nodes(&comm);
}

static void rails_between_two_nodes(void **state) {
    skip_without_loopback();
    hg_comm comm = hg_begin_two_nodes(*state);
    assert_refused(&comm, "lo memory", "cannot reach other nodes");
    hg_assert_transforms(&comm, PROBLEM, &(hg_fft3d_choices){.transport = {.rails = "lo"}}, true);
    hg_end_two_nodes(&comm);
}

static void the_tuner_tries_rail_rules_and_peer_orders(void **state) {
    skip_without_loopback();
    hg_comm comm = hg_begin_two_nodes(*state);
    const hg_fft3d_choices fixed = {.layout = HG_FFT_SLAB,
                                    .chunks = 2,
                                    .transport = {.kind = HG_TRANSPORT_UCX, .rails = "lo lo"},
                                    .packing = HG_FFT_FUSED_PACKING};
    const hg_fft3d_problem problem = {.shape = {8, 8, 8}, .batch = 1, .precision = HG_DOUBLE};

    hg_fft3d *plan = NULL;
    hg_fft3d_tuning tuning;
    assert_ok(comm.context, hg_fft3d_create_tuned(&comm, &problem, &fixed, 1e6, &plan, &tuning));
    assert_int_equal(tuning.candidates, 1 + 3 + 2);
    hg_fft3d_destroy(plan);
    hg_end_two_nodes(&comm);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sweep_on_two_rails),
        cmocka_unit_test(each_rule_loads_the_rails_that_it_names),
        cmocka_unit_test(a_misspelt_rail_is_refused),
        cmocka_unit_test(sweep_on_two_nodes),
        cmocka_unit_test(rails_between_two_nodes),
        HG_TEST_IN_A_NEW_CACHE(the_tuner_tries_rail_rules_and_peer_orders),
    };
    return hg_run_tests(argc, argv, tests, HG_COUNT_OF(tests));
}
