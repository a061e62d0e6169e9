#include "tests/api/library.h"

#include <string.h>

halogrid_context *library_open(const hg_comm *comm) {
    const bool on_gpu = comm->context->device.is_gpu;
    halogrid_context *context = NULL;
    const halogrid_status status =
        halogrid_create(comm->mpi, on_gpu ? HALOGRID_DEVICE_GPU : HALOGRID_DEVICE_CPU, &context);
    assert_works(context, status);
    assert_int_equal(halogrid_uses_gpu(context), on_gpu);
    assert_int_equal(halogrid_stream(context) != NULL, on_gpu);
    return context;
}

void library_assert(const halogrid_context *context, halogrid_status status,
                    halogrid_status expected, const char *cause, const char *file, int line) {
    if (status == expected && strstr(halogrid_error(context), cause))
        return;
    print_error("expected status %d and \"%s\", got %d: %s\n", (int)expected, cause, (int)status,
                halogrid_error(context));
    _fail(file, line);
}
