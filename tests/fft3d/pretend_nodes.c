#include "tests/fft3d/pretend_nodes.h"

#include "tests/support/harness.h"

static bool pretending;

/* Replaces MPI's own, through its profiling interface. */
int MPI_Comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm *newcomm) {
    if (!pretending)
        return PMPI_Comm_split_type(comm, split_type, key, info, newcomm);
    int rank = 0;
    const int result = PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return result == MPI_SUCCESS ? PMPI_Comm_split(comm, rank % 2, key, newcomm) : result;
}

hg_comm hg_begin_two_nodes(const hg_comm *world) {
    pretending = true;
    hg_comm comm;
    assert_ok(world->context, hg_comm_split(world, 0, &comm));
    assert_int_equal(comm.nodes, 2);
    return comm;
}

void hg_end_two_nodes(hg_comm *comm) {
    hg_comm_destroy(comm);
    pretending = false;
}
