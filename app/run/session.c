#include "app/run/session.h"

#include "app/run/stop.h"
#include "core/timers.h"

#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static const double PATIENCE_SECONDS = 3;
static const double ELECTION_SECONDS = 1;

hg_status hg_print_failure(const hg_context *context, hg_status status) {
    if (status != HG_OK) {
        fflush(stdout);
        fprintf(stderr, "halogrid: %s: %s\n", status == HG_STOPPED ? "stopped" : "error",
                context->error);
    }
    return status;
}

hg_status hg_session_report(const hg_session *session, hg_status status) {
    return session->agreement->rank == 0 && !session->quiet_failures
               ? hg_print_failure(&session->context, status)
               : status;
}

static _Noreturn void abort_job(hg_session *session, hg_status status) {
    hg_print_failure(&session->context, status);
    hg_h5_abandon(session->result);
    MPI_Abort(MPI_COMM_WORLD, (int)status);
    _exit((int)status);
}

/* The cores' worth of time that a container may use; INT32_MAX without a quota. */
static int cores_in_quota(void) {
    char line[64] = "";
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "r");
    if (!file)
        return INT32_MAX;
    const bool was_read = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    char *rest = NULL;
    const long quota = strtol(line, &rest, 10);
    const long period = strtol(rest, NULL, 10);
    return was_read && quota > 0 && period > 0 ? (int)HG_CEIL_DIV(quota, period) : INT32_MAX;
}

hg_status hg_share_cores(const hg_comm *comm, int *threads) {
    hg_context *context = comm->context;
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        CPU_ZERO(&cores);
    MPI_Comm node = MPI_COMM_NULL;
    HG_TRY_MPI(context,
               MPI_Comm_split_type(comm->mpi, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    HG_TRY_MPI(context, MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, node));
    HG_TRY_MPI(context, MPI_Comm_free(&node));
    const char *wanted = getenv("OMP_NUM_THREADS");
    if (!wanted || !*wanted) {
        const int quota = cores_in_quota();
        const int share = HG_MIN(CPU_COUNT(&cores), quota) / comm->node_size;
        omp_set_num_threads(HG_MAX(1, HG_MIN(share, omp_get_num_procs())));
    }
    *threads = omp_get_max_threads();
    return HG_OK;
}

static hg_status join_ranks(hg_session *session, MPI_Comm comm) {
    hg_context *context = &session->context;
    HG_TRY(hg_comm_create(context, comm, &session->world));
    HG_TRY(hg_comm_create(context, comm, &session->world_agreement));
    context->log = session->world.rank == 0 ? stdout : NULL;
    return hg_share_cores(&session->world, &session->threads);
}

static hg_status agree_on_status(void *session, hg_status status) {
    return hg_session_agree(session, status);
}

void hg_session_open(hg_session *session, MPI_Comm comm) {
    *session = (hg_session){.start = hg_now(), .agreement = &session->world_agreement};
    hg_context_init(&session->context, NULL);
    const hg_status status = join_ranks(session, comm);
    if (status != HG_OK)
        abort_job(session, status);
    session->context.agree_on_status = agree_on_status;
    session->context.agreement_owner = session;
}

static bool has_launcher(void) {
    static const char *const SIGNS[] = {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK",  "PMI_RANK", "PMI_FD",
                                        "SLURM_STEP_ID",        "ALPS_APP_PE"};
    for (int i = 0; i < HG_COUNT_OF(SIGNS); i++)
        if (getenv(SIGNS[i]))
            return true;
    return false;
}

/* A lone process needs no daemon, no networks and no list of the machine's devices, which take most
 * of the time of MPI_Init. A site's choice of network, often made for all jobs, is overruled. */
static void hasten_open_mpi(void) {
    (void)setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    (void)setenv("OMPI_MCA_pml", "ob1", 1);
    (void)setenv("OMPI_MCA_btl", "self", 1);
    (void)setenv("HWLOC_COMPONENTS", "-gl,-opencl,-cuda,-nvml,-pci,-linuxio", 0);
}

void hg_session_begin(hg_session *session) {
    /* The processor time so far is that of loading the program. */
    const double start = hg_now() - (double)clock() / CLOCKS_PER_SEC;
    hg_choose_gpu_before_mpi();
    if (!has_launcher())
        hasten_open_mpi();
    int threading = 0;
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading) != MPI_SUCCESS)
        _exit(hg_print_failure(&session->context,
                               hg_fail(&session->context, HG_SYSTEM, "MPI did not start")));
    /* MPICH would take SIGUSR1 as news of a dead rank. */
    hg_catch_stop_signal();
    hg_session_open(session, MPI_COMM_WORLD);
    session->start = start;
}

void hg_session_close(hg_session *session) {
    fflush(stdout);
    /* A launcher kills the job when a rank exits with a failure, so rank 0 must have printed. */
    if (MPI_Barrier(session->world_agreement.mpi) != MPI_SUCCESS)
        hg_warn(&session->context, "the last MPI_Barrier failed");
    hg_comm_destroy(&session->world_agreement);
    hg_comm_destroy(&session->world);
    hg_context_destroy(&session->context);
}

static bool is_slurm_step(int ranks) {
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    return ranks > 1 && tasks && strtol(tasks, NULL, 10) == ranks;
}

int hg_session_end(hg_session *session, hg_status status) {
    const hg_comm world = session->world;
    hg_session_close(session);
    if (MPI_Finalize() != MPI_SUCCESS)
        hg_warn(&session->context, "MPI_Finalize failed");
    if (status != HG_STOPPED || !is_slurm_step(world.size))
        return (int)status;
    /* With KillOnBadExit, the first 75 has the other ranks killed, and srun reports the kill. So
     * they leave first, and rank 0 alone gives the status. */
    if (world.rank > 0)
        _exit(0);
    sleep(1);
    return (int)status;
}

static bool completes_within(MPI_Request *request, double seconds) {
    const double deadline = hg_now() + seconds;
    int done = 0;
    while (MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done &&
           hg_now() < deadline)
        usleep(1000);
    return done;
}

/* Of the ranks that gave up waiting, the lowest speaks: each tells all higher ones to be silent.
 * The requests are left open, since the job ends here. */
static _Noreturn void elect_and_abort(hg_session *session, hg_status status) {
    const hg_comm *group = session->agreement;
    MPI_Request request = MPI_REQUEST_NULL;
    for (int rank = group->rank + 1; rank < group->size; rank++)
        if (MPI_Isend(NULL, 0, MPI_BYTE, rank, 0, group->mpi, &request) == MPI_SUCCESS)
            MPI_Request_free(&request);
    if (MPI_Irecv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, group->mpi, &request) == MPI_SUCCESS &&
        completes_within(&request, ELECTION_SECONDS))
        sleep(60); /* the speaker's abort ends this */
    abort_job(session, hg_fail_within(&session->context, status, "rank %d", session->world.rank));
}

hg_status hg_session_agree(hg_session *session, hg_status status) {
    MPI_Request arrival = MPI_REQUEST_NULL;
    int result = MPI_Ibarrier(session->agreement->mpi, &arrival);
    if (result == MPI_SUCCESS && status == HG_OK)
        result = MPI_Wait(&arrival, MPI_STATUS_IGNORE);
    else if (result == MPI_SUCCESS && !completes_within(&arrival, PATIENCE_SECONDS))
        elect_and_abort(session, status);
    if (result != MPI_SUCCESS)
        abort_job(session, hg_check_mpi(&session->context, result, "MPI_Ibarrier"));
    return hg_agree(session->agreement, status);
}

hg_status hg_session_await_teams(hg_session *session) {
    MPI_Request arrival = MPI_REQUEST_NULL;
    HG_TRY_MPI(&session->context, MPI_Ibarrier(session->world_agreement.mpi, &arrival));
    return completes_within(&arrival, INFINITY)
               ? HG_OK
               : hg_fail(&session->context, HG_SYSTEM, "MPI_Test failed");
}
