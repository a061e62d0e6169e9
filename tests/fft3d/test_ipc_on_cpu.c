/* Runs the IPC transport without a GPU: shared memory stands in for core/device/peer_memory.c. */
#include "core/device/peer_memory.h"
#include "tests/comm/collective_check.h"
#include "tests/comm/exchange_check.h"
#include "tests/fft3d/pretend_nodes.h"
#include "tests/fft3d/reference.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Address space only: untouched pages cost nothing, and owners' buffers last until the exit. */
static const size_t BUFFER_BYTES = (size_t)1 << 22;

static bool refuses_to_share, refuses_to_map;
static int passing_refusals, mappings, newest_file = -1;

static char *map_file(int file) {
    char *memory = mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    assert_true(memory != MAP_FAILED);
    return memory;
}

bool hg_peer_memory_exists(const hg_context *context) {
    (void)context;
    return true;
}

hg_status hg_peer_memory_allocate(hg_pool *pool, size_t bytes, char **memory,
                                  hg_peer_handle *handle) {
    assert_true(bytes <= BUFFER_BYTES);
    if (newest_file >= 0)
        assert_int_equal(close(newest_file), 0);
    newest_file = memfd_create("peer", 0);
    assert_int_equal(ftruncate(newest_file, (off_t)BUFFER_BYTES), 0);
    *memory = map_file(newest_file);
    snprintf(handle->bytes, sizeof handle->bytes, "/proc/%d/fd/%d", getpid(), newest_file);
    return refuses_to_share ? hg_fail(pool->context, HG_SYSTEM, "no sharing") : HG_OK;
}

hg_status hg_peer_memory_map(hg_context *context, const hg_peer_handle *handle, char **memory) {
    if (passing_refusals > 0) {
        passing_refusals--;
        return hg_fail(context, HG_SYSTEM, "already mapped");
    }
    if (refuses_to_map)
        return hg_fail(context, HG_SYSTEM, "a hidden GPU");
    const int file = open(handle->bytes, O_RDWR);
    *memory = map_file(file);
    assert_int_equal(close(file), 0);
    mappings++;
    return HG_OK;
}

void hg_peer_memory_unmap(hg_context *context, char *memory) {
    (void)context;
    assert_int_equal(munmap(memory, BUFFER_BYTES), 0);
    mappings--;
}

static const hg_fft3d_problem PROBLEM = {.shape = {9, 10, 11}, .batch = 1, .precision = HG_DOUBLE};

/* A group keeps its transports, and their mappings, until it chooses another. */
static void close_transports(const hg_comm *comm) {
    const hg_transport_options unmapped = {.kind = HG_TRANSPORT_MPI};
    assert_ok(comm->context, hg_comm_choose_transport(comm, &unmapped));
    assert_int_equal(mappings, 0);
}

static void check_ipc(const hg_comm *comm) {
    assert_ok(comm->context, hg_comm_choose_transport(comm, &(hg_transport_options){0}));
    hg_sweep_transforms(comm, &(hg_transport_options){.kind = HG_TRANSPORT_IPC}, 40);
    hg_assert_long_rows(comm, &(hg_transport_options){.kind = HG_TRANSPORT_IPC});
    hg_assert_queued_transforms(comm, &(hg_transport_options){.kind = HG_TRANSPORT_IPC});
    assert_int_equal(hg_assert_transforms(comm, PROBLEM, NULL, true).transport.kind,
                     HG_TRANSPORT_IPC);
    hg_assert_exchanges(comm, NULL, 4);
    hg_assert_collectives(comm);
    close_transports(comm);
}

static void on_one_node(void **state) {
    check_ipc(*state);
}

static void on_two_nodes(void **state) {
    hg_comm comm = hg_begin_two_nodes(*state);
    check_ipc(&comm);
    hg_end_two_nodes(&comm);
}

static void check_fall_back(const hg_comm *world, bool *fault, const char *cause,
                            bool from_the_start) {
    hg_context *context = world->context;
    char *log = NULL;
    size_t log_bytes = 0;
    context->log = open_memstream(&log, &log_bytes);
    assert_non_null(context->log);
    *fault = from_the_start && world->rank == 1;
    assert_ok(context, hg_comm_choose_transport(world, &(hg_transport_options){0}));
    *fault = world->rank == 1;
    assert_int_equal(hg_assert_transforms(world, PROBLEM, NULL, true).transport.kind,
                     HG_TRANSPORT_MPI);
    hg_assert_exchanges(world, NULL, 2);
    assert_int_equal(fclose(context->log), 0);
    context->log = NULL;
    assert_non_null(strstr(log, cause));
    assert_non_null(strstr(log, "falling back to mpi"));
    free(log);

    hg_fft3d *plan = NULL;
    const hg_fft3d_choices by_name = {.transport = {.kind = HG_TRANSPORT_IPC}};
    assert_int_equal(hg_fft3d_create(world, &PROBLEM, &by_name, &plan), HG_BAD_INPUT);
    assert_non_null(strstr(context->error, cause));
    close_transports(world);
    *fault = false;
}

static void one_ranks_failure_makes_all_fall_back(void **state) {
    for (int from_the_start = 0; from_the_start < 2; from_the_start++) {
        check_fall_back(*state, &refuses_to_map, "a hidden GPU", from_the_start);
        check_fall_back(*state, &refuses_to_share, "no sharing", from_the_start);
    }
}

static void a_refused_address_is_replaced_by_another(void **state) {
    const hg_comm *world = *state;
    assert_ok(world->context, hg_comm_choose_transport(world, &(hg_transport_options){0}));
    passing_refusals = world->rank == 1 ? 2 : 0;
    hg_assert_exchanges(world, NULL, 2);
    assert_int_equal(passing_refusals, 0);
    assert_string_equal(hg_comm_transport_name(world), "ipc");
    close_transports(world);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_one_node),
        cmocka_unit_test(on_two_nodes),
        cmocka_unit_test(one_ranks_failure_makes_all_fall_back),
        cmocka_unit_test(a_refused_address_is_replaced_by_another),
    };
    return hg_run_tests(argc, argv, tests, HG_COUNT_OF(tests));
}
