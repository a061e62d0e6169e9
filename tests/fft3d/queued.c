#include "tests/fft3d/reference.h"

#include "core/device/device.h"
#include "core/device/pool.h"

#include <math.h>

enum { TRANSFORMS = 24 };

/* Transform k is of 2^k times one field, so every result must be exactly 2^k times the first. */
static void check_queue(const hg_comm *comm, const hg_fft3d_choices *choices) {
    const hg_fft3d_problem problem = {
        .shape = {32, 30, 36}, .batch = 1, .precision = HG_DOUBLE, .directions = HG_FFT_FORWARD};
    hg_context *context = comm->context;
    hg_pool pool = {.context = context};
    hg_fft3d *plan = NULL;
    assert_ok(context, hg_fft3d_create(comm, &problem, choices, &plan));
    const size_t bytes = hg_fft3d_buffer_bytes(plan);
    const size_t reals = bytes / sizeof(double);
    double *host = NULL;
    double *device = NULL;
    assert_ok(context, HG_ALLOCATE(&pool, HG_HOST, host, TRANSFORMS * reals));
    for (size_t i = 0; i < TRANSFORMS * reals; i++)
        host[i] = ldexp(sin((double)(i % reals) + comm->rank), (int)(i / reals));
    assert_ok(context, hg_pool_upload(&pool, host, TRANSFORMS * bytes, (void *)&device));
    for (size_t k = 0; k < TRANSFORMS; k++)
        assert_ok(context, hg_fft3d_forward(plan, device + k * reals, device + k * reals));
    assert_ok(context, hg_copy_and_wait(context, host, device, TRANSFORMS * bytes));
    size_t wrong = 0;
    for (size_t i = reals; i < TRANSFORMS * reals; i++)
        wrong += host[i] != ldexp(host[i % reals], (int)(i / reals));
    hg_fft3d_destroy(plan);
    hg_pool_release(&pool);
    assert_int_equal(wrong, 0);
}

void hg_assert_queued_transforms(const hg_comm *world, const hg_transport_options *transport) {
    for (int shares_gpus = 0; shares_gpus < 2; shares_gpus++) {
        hg_comm four; /* and the rest */
        assert_ok(world->context, hg_comm_split(world, world->rank < 4, &four));
        four.shares_gpus = shares_gpus;
        for (int i = 0; i < 4; i++)
            check_queue(&four,
                        &(hg_fft3d_choices){.pencil_rows = i % 2 && four.size == 4 ? 2 : four.size,
                                            .chunks = 1 + i / 2,
                                            .transport = *transport});
        hg_comm_destroy(&four);
    }
}
