/* Linked into sanitized builds, so that the MPI library's own leaks can be told from ours. */
#include <dlfcn.h>
#include <mpi.h>
#include <sanitizer/lsan_interface.h>

/* Open MPI loses thousands of blocks here, and looking each up would slow every exit. */
int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    __lsan_disable();
    const int result = PMPI_Init_thread(argc, argv, required, provided);
    __lsan_enable();
    return result;
}

int MPI_Init(int *argc, char ***argv) {
    int provided = 0;
    return MPI_Init_thread(argc, argv, MPI_THREAD_SINGLE, &provided);
}

/* A component that is unloaded has no name for leaks.supp to match. */
int dlclose(void *handle) {
    (void)handle;
    return 0;
}
