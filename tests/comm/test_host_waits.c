/* Traces where the host waits in each outer iteration of multigrid, on 8 rehearsed ranks and with
 * the timers on. The linker passes the calls that can wait through the wrappers below. */
#include "comm/channel.h"
#include "multigrid/cycle/cycle.h"
#include "multigrid/solver.h"
#include "tests/comm/choice.h"
#include "tests/support/lattice.h"

#include <cuda_runtime_api.h>
#include <string.h>

enum { RANKS = 8, COLUMNS = 12, MOST_ITERATIONS = 100 };

typedef enum { READING, STREAM, EVENT, COPY, RELEASE, MESSAGE, CAUSES } cause;
static const char *const CAUSE_NAMES[CAUSES] = {
    "reading a result",      "a stream", "an event", "a copy to pageable memory",
    "freeing device memory", "a message"};

/* It lasts from the start of one step of the outer GCR to the start of the next. */
typedef struct {
    int waits[CAUSES];
    bool restarts;
} iteration;

static struct {
    iteration iterations[MOST_ITERATIONS + 2];
    int current;
    bool is_on, is_reading;
} trace;

static void note(cause why) {
    trace.iterations[trace.current].waits[why] += trace.is_on && !trace.is_reading;
}

static bool is_pageable(const void *memory) {
    struct cudaPointerAttributes about;
    assert_int_equal(cudaPointerGetAttributes(&about, memory), cudaSuccess);
    return about.type == cudaMemoryTypeUnregistered;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
#define WRAPPED(name) __typeof__(name) __real_##name, __wrap_##name

WRAPPED(cudaStreamSynchronize);
cudaError_t __wrap_cudaStreamSynchronize(cudaStream_t stream) {
    note(STREAM);
    return __real_cudaStreamSynchronize(stream);
}

WRAPPED(cudaEventSynchronize);
cudaError_t __wrap_cudaEventSynchronize(cudaEvent_t event) {
    note(EVENT);
    return __real_cudaEventSynchronize(event);
}

WRAPPED(cudaMemcpyAsync);
cudaError_t __wrap_cudaMemcpyAsync(void *to, const void *from, size_t bytes,
                                   enum cudaMemcpyKind kind, cudaStream_t stream) {
    if (trace.is_on && is_pageable(to))
        note(COPY);
    return __real_cudaMemcpyAsync(to, from, bytes, kind, stream);
}

WRAPPED(cudaFree);
cudaError_t __wrap_cudaFree(void *memory) {
    note(RELEASE);
    return __real_cudaFree(memory);
}

/* Its copy and its wait for that copy are one wait. */
WRAPPED(hg_copy_and_wait);
hg_status __wrap_hg_copy_and_wait(hg_context *context, void *to, const void *from, size_t bytes) {
    note(READING);
    trace.is_reading = true;
    const hg_status status = __real_hg_copy_and_wait(context, to, from, bytes);
    trace.is_reading = false;
    return status;
}

/* It polls. */
WRAPPED(hg_channel_receive);
hg_status __wrap_hg_channel_receive(hg_channel *channel, int group) {
    note(MESSAGE);
    return __real_hg_channel_receive(channel, group);
}

WRAPPED(hg_cycle_queue_step);
hg_status __wrap_hg_cycle_queue_step(hg_cycle *cycle) {
    if (trace.is_on && trace.current <= MOST_ITERATIONS)
        trace.iterations[trace.current++].restarts = cycle->gcr.steps == 0;
    return __real_hg_cycle_queue_step(cycle);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Of the second solve, since the first opens the exchanges and captures the graphs. */
static void trace_a_solve(const hg_comm *comm, const int size[4]) {
    const hg_action_parameters periodic = {.csw = 1.769,
                                           .boundary_phase = {{1, 0}, {1, 0}, {1, 0}, {1, 0}}};
    hg_context *context = comm->context;
    hg_solver_options options = {.columns = COLUMNS, .seed = 1, .propagators = 2};
    const hg_solve_goal goal = {.tolerance = 1e-10, .max_iterations = MOST_ITERATIONS};
    test_lattice l;
    hg_solver solver;
    hg_solve_report report;
    hg_field x[2];
    hg_field b[2];
    lattice_open(comm, size, NULL, 20, &l);
    lattice_build_operator(&l, &periodic, hg_mass_of_kappa(0.13));
    random_pair(&l, hg_field_shape(&l.geometry, HG_SPINOR_COMPONENTS, COLUMNS, HG_DOUBLE), 1, b);
    random_pair(&l, b[0], 2, x);
    assert_ok(context,
              hg_plan_multigrid(context, &l.grid, true, &(hg_multigrid_request){0}, &options.plan));
    assert_ok(context, hg_solver_create(l.action, &options, &solver));
    assert_ok(context, hg_solve(&solver, &goal, x, b, &report));
    memset(&trace, 0, sizeof trace);
    trace.is_on = true;
    assert_ok(context, hg_solve(&solver, &goal, x, b, &report));
    trace.is_on = false;
    hg_solver_destroy(&solver);
    lattice_close(&l);
}

typedef struct {
    int most;    /* in an iteration after which GCR does not restart */
    double mean; /* with the restarts */
} waits;

/* What comes before the first iteration and after the last one's start is left out. */
static waits print_trace(void) {
    waits found = {0};
    assert_true(trace.current > 4);
    for (int i = 1; i < trace.current; i++) {
        const iteration *it = &trace.iterations[i];
        int total = 0;
        print_message("iteration %d%s:", i, it->restarts ? " and a restart" : "");
        for (int why = 0; why < CAUSES; why++) {
            total += it->waits[why];
            if (it->waits[why])
                print_message(" %d for %s", it->waits[why], CAUSE_NAMES[why]);
        }
        print_message("\n");
        found.most = HG_MAX(found.most, it->restarts ? 0 : total);
        found.mean += (double)total / (trace.current - 1);
    }
    return found;
}

static waits count_waits(const hg_comm *world, hg_transport_kind kind, int side) {
    hg_comm comm;
    assert_ok(world->context, hg_comm_rehearse(world, RANKS, &comm));
    const bool exists = hg_try_transport(&comm, kind);
    if (exists)
        trace_a_solve(&comm, (int[]){side, side, side, 2 * side});
    hg_comm_destroy(&comm);
    if (!exists)
        skip();
    return print_trace();
}

static void check_reference_lattice(const hg_comm *world, hg_transport_kind kind) {
    const waits found = count_waits(world, kind, 32);
    assert_in_range(found.most, 1, 2);
    assert_at_most(found.mean, 2);
}

static void with_ipc_the_host_waits_at_most_twice(void **state) {
    check_reference_lattice(*state, HG_TRANSPORT_IPC);
}

static void with_nccl_the_host_waits_at_most_twice(void **state) {
    check_reference_lattice(*state, HG_TRANSPORT_NCCL);
}

static void the_trace_sees_the_waits_of_staging(void **state) {
    assert_true(count_waits(*state, HG_TRANSPORT_STAGED, 8).most > 8);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(with_ipc_the_host_waits_at_most_twice),
                                       cmocka_unit_test(with_nccl_the_host_waits_at_most_twice),
                                       cmocka_unit_test(the_trace_sees_the_waits_of_staging)};
    return hg_run_tests(argc, argv, tests, HG_COUNT_OF(tests));
}
