#include "bench/bench_main.h"

#include <string.h>

int hg_bench_main(int argc, char **argv, hg_status (*run)(hg_comm *world, int argc, char **argv)) {
    int threading = 0;
    if (MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading) != MPI_SUCCESS)
        return HG_SYSTEM;
    hg_context context;
    hg_comm world;
    hg_context_init(&context, NULL);
    hg_status status = hg_comm_create(&context, MPI_COMM_WORLD, &world);
    context.log = world.rank == 0 ? stdout : NULL;
    if (status == HG_OK)
        status = run(&world, argc, argv);
    if (status != HG_OK) {
        fprintf(stderr, "error: %s\n", context.error);
        if (world.size > 1)
            MPI_Abort(MPI_COMM_WORLD, (int)status);
    }
    hg_comm_destroy(&world);
    hg_context_destroy(&context);
    return MPI_Finalize() == MPI_SUCCESS ? (int)status : HG_SYSTEM;
}

hg_status hg_bench_bind(hg_comm *world, const char *name, const char *usage) {
    if (!name || (strcmp(name, "cpu") != 0 && strcmp(name, "gpu") != 0))
        return hg_fail(world->context, HG_BAD_INPUT, "%s", usage);
    int sharers = 0;
    return hg_comm_bind_device(world, *name == 'g' ? HG_DEVICE_GPU : HG_DEVICE_CPU, &sharers);
}
