/* Times other kinds of work on a cube, each beside the plain transform that it is measured by. */
#include "bench/bench_main.h"
#include "core/device/device.h"
#include "core/device/pool.h"
#include "core/timers.h"
#include "fft3d/poisson.h"
#include "fft3d/tuner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "usage: bench_kinds cpu|gpu EXPERIMENT SIDE...\n"
    "  layouts    complex and real data, as tuned slabs and pencils, beside the library on one "
    "rank\n"
    "  cosine     the cosine transform, beside the real Fourier transform\n"
    "  free       a Poisson solve in free space, beside a periodic one\n"
    "  rehearsal  one of 8 rehearsed ranks, beside an eighth of one rank's time";

static const hg_fft3d_choices BY_TUNER = {0};
static const double TUNING_SECONDS = 1;
enum { REPEATS = 9, REHEARSED_RANKS = 8 };

static hg_fft3d_problem cube(int64_t side, bool is_real) {
    return (hg_fft3d_problem){
        .shape = {side, side, side}, .batch = 1, .precision = HG_DOUBLE, .is_real = is_real};
}

static void print_row(const hg_comm *comm, int64_t side, const char *what, double seconds,
                      double yardstick) {
    hg_log(comm->context, "%4lld^3 on %d ranks, %-16s %9.3f ms against %9.3f: %.2f times",
           (long long)side, comm->size, what, 1e3 * seconds, 1e3 * yardstick, seconds / yardstick);
}

static hg_status time_transform(const hg_comm *comm, hg_fft3d_problem problem,
                                hg_fft3d_choices fixed, double *seconds) {
    hg_fft3d *plan = NULL;
    hg_fft3d_tuning tuning;
    fixed.transport.quiet = true;
    HG_TRY(hg_fft3d_create_tuned(comm, &problem, &fixed, TUNING_SECONDS, &plan, &tuning));
    HG_TRY(hg_fft3d_time(plan, REPEATS, INFINITY, seconds));
    hg_fft3d_destroy(plan);
    return HG_OK;
}

/* With separate packing, one rank's plan is the library's own 3-D plan. */
static hg_status time_alone(const hg_comm *world, hg_fft3d_problem problem, double *seconds) {
    hg_comm alone;
    HG_TRY(hg_comm_split(world, world->rank, &alone));
    if (world->rank == 0)
        HG_TRY(time_transform(&alone, problem,
                              (hg_fft3d_choices){.packing = HG_FFT_SEPARATE_PACKING}, seconds));
    hg_comm_destroy(&alone);
    return hg_broadcast(world, seconds, sizeof *seconds, 0);
}

static hg_status layouts(const hg_comm *world, int64_t side) {
    static const char *const NAMES[2][2] = {{"complex slabs", "complex pencils"},
                                            {"real slabs", "real pencils"}};
    for (int is_real = 0; is_real < 2; is_real++) {
        double alone = 0;
        HG_TRY(time_alone(world, cube(side, is_real), &alone));
        for (int pencils = 0; pencils < 2; pencils++) {
            double seconds = 0;
            HG_TRY(time_transform(
                world, cube(side, is_real),
                (hg_fft3d_choices){.layout = pencils ? HG_FFT_PENCIL : HG_FFT_SLAB}, &seconds));
            print_row(world, side, NAMES[is_real][pencils], seconds, alone);
        }
    }
    return HG_OK;
}

static hg_status cosine(const hg_comm *world, int64_t side) {
    double seconds[2] = {0, 0};
    hg_fft3d_problem problem = cube(side, true);
    HG_TRY(time_transform(world, problem, BY_TUNER, &seconds[0]));
    for (int axis = 0; axis < 3; axis++)
        problem.kinds[axis] = HG_FFT_COSINE;
    HG_TRY(time_transform(world, problem, BY_TUNER, &seconds[1]));
    print_row(world, side, "cosine", seconds[1], seconds[0]);
    return HG_OK;
}

static hg_status make_source(hg_pool *pool, size_t bytes, char **source) {
    double *numbers = NULL;
    HG_TRY(HG_ALLOCATE(pool, HG_HOST, numbers, bytes / sizeof *numbers));
    for (size_t i = 0; i < bytes / sizeof *numbers; i++)
        numbers[i] = (double)(i * i % 1021);
    return hg_pool_upload(pool, numbers, bytes, (void *)source);
}

/* The mean of the solves after the first. */
static hg_status time_solves(const hg_comm *world, int64_t side, hg_poisson_boundary boundary,
                             double *seconds) {
    hg_pool pool = {.context = world->context};
    const hg_poisson_equation equation = {.sides = {1, 1, 1},
                                          .boundaries = {boundary, boundary, boundary}};
    hg_fft3d_problem problem = cube(side, true);
    hg_fft3d *plan = NULL;
    hg_poisson *solver = NULL;
    char *source = NULL;
    char *solution = NULL;
    HG_TRY(hg_poisson_complete_problem(world->context, &equation, &problem));
    HG_TRY(hg_fft3d_create(world, &problem, NULL, &plan));
    HG_TRY(hg_poisson_create(plan, &equation, &solver));
    HG_TRY(make_source(&pool, hg_fft3d_buffer_bytes(plan), &source));
    HG_TRY(HG_ALLOCATE(&pool, HG_DEVICE, solution, hg_fft3d_buffer_bytes(plan)));
    double start = 0;
    for (int solve = 0; solve <= REPEATS; solve++) {
        HG_TRY(hg_poisson_solve(solver, source, solution, NULL, NULL));
        HG_TRY(hg_synchronize(world->context));
        start = solve == 0 ? hg_now() : start;
    }
    *seconds = (hg_now() - start) / REPEATS;
    hg_poisson_destroy(solver);
    hg_fft3d_destroy(plan);
    hg_pool_release(&pool);
    return hg_allreduce(world, seconds, 1, MPI_DOUBLE, MPI_MAX);
}

static hg_status free_space(const hg_comm *world, int64_t side) {
    double seconds[2] = {0, 0};
    HG_TRY(time_solves(world, side, HG_PERIODIC, &seconds[0]));
    HG_TRY(time_solves(world, side, HG_FREE_SPACE, &seconds[1]));
    print_row(world, side, "free space", seconds[1], seconds[0]);
    return HG_OK;
}

static hg_status rehearsal(const hg_comm *world, int64_t side) {
    if (world->size > 1)
        return hg_fail(world->context, HG_BAD_INPUT, "a rehearsal takes one rank");
    double seconds[2] = {0, 0};
    hg_comm rehearsed;
    HG_TRY(time_transform(world, cube(side, false), BY_TUNER, &seconds[0]));
    HG_TRY(hg_comm_rehearse(world, REHEARSED_RANKS, &rehearsed));
    HG_TRY(time_transform(&rehearsed, cube(side, false), BY_TUNER, &seconds[1]));
    print_row(&rehearsed, side, "rehearsed", seconds[1], seconds[0] / REHEARSED_RANKS);
    hg_comm_destroy(&rehearsed);
    return HG_OK;
}

static hg_status run(hg_comm *world, int argc, char **argv) {
    static const struct {
        const char *name;
        hg_status (*run)(const hg_comm *world, int64_t side);
    } EXPERIMENTS[] = {
        {"layouts", layouts}, {"cosine", cosine}, {"free", free_space}, {"rehearsal", rehearsal}};
    int chosen = 0;
    while (argc > 3 && chosen < HG_COUNT_OF(EXPERIMENTS) &&
           strcmp(argv[2], EXPERIMENTS[chosen].name) != 0)
        chosen++;
    if (argc <= 3 || chosen == HG_COUNT_OF(EXPERIMENTS))
        return hg_fail(world->context, HG_BAD_INPUT, "%s", USAGE);
    HG_TRY(hg_bench_bind(world, argv[1], USAGE));
    for (int i = 3; i < argc; i++)
        HG_TRY(EXPERIMENTS[chosen].run(world, strtoll(argv[i], NULL, 10)));
    return HG_OK;
}

int main(int argc, char **argv) {
    return hg_bench_main(argc, argv, run);
}
