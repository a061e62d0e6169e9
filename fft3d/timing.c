#include "fft3d/plan.h"
#include "fft3d/tuner.h"

#include "core/random.h"
#include "core/timers.h"

enum { MAX_REPEATS = 15, SEED_NUMBERS = 1024 };

typedef struct {
    hg_fft3d *plan;
    char *input, *output;
} trial;

/* Repeats a few random numbers: zeros run faster than data, and repeated transforms overflow. */
static hg_status fill_input(const trial *t) {
    hg_context *context = t->plan->comm->context;
    const bool is_double = t->plan->route.problem.precision == HG_DOUBLE;
    double doubles[SEED_NUMBERS];
    float floats[SEED_NUMBERS];
    hg_random stream = hg_random_stream(0, HG_RANDOM_FFT_INPUT, 0, 1);
    for (int i = 0; i < SEED_NUMBERS; i += 4)
        hg_random_uniform(&stream, &doubles[i]);
    for (int i = 0; i < SEED_NUMBERS; i++)
        floats[i] = (float)doubles[i];

    /* A prime period keeps the spectrum dense. */
    const size_t bytes = t->plan->buffer_bytes;
    size_t filled = HG_MIN(bytes, 1021 * (is_double ? sizeof(double) : sizeof(float)));
    HG_TRY(
        hg_copy_and_wait(context, t->input, is_double ? (void *)doubles : (void *)floats, filled));
    for (; filled < bytes; filled *= 2)
        HG_TRY(hg_copy(context, t->input + filled, t->input, HG_MIN(filled, bytes - filled)));
    return hg_synchronize(context);
}

static hg_status run_once(const trial *t, double *seconds) {
    const hg_comm *comm = t->plan->comm;
    const hg_fft3d_directions directions = t->plan->route.problem.directions;
    HG_TRY(hg_agree(comm, fill_input(t)));
    const double start = hg_now();
    if (directions == HG_FFT_BACKWARD)
        HG_TRY(hg_fft3d_backward(t->plan, t->input, t->output));
    else
        HG_TRY(hg_fft3d_forward(t->plan, t->input, t->output));
    if (directions == HG_FFT_BOTH_WAYS)
        HG_TRY(hg_fft3d_backward(t->plan, t->output, t->input));
    HG_TRY(hg_synchronize(comm->context));
    *seconds = hg_now() - start;
    return hg_allreduce(comm, seconds, 1, MPI_DOUBLE, MPI_MAX);
}

static hg_status run_many(const trial *t, int repeats, double hopeless, double *seconds) {
    double sorted[MAX_REPEATS];
    int count = 0;
    HG_TRY(run_once(t, seconds));
    while (count < HG_MIN(repeats, MAX_REPEATS) && (count == 0 || sorted[0] <= hopeless)) {
        HG_TRY(run_once(t, seconds));
        int place = count++;
        for (; place > 0 && sorted[place - 1] > *seconds; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = *seconds;
    }
    if (count > 0)
        *seconds = sorted[(count - 1) / 2];
    return HG_OK;
}

static hg_status allocate(hg_pool *pool, trial *t) {
    HG_TRY(HG_ALLOCATE(pool, HG_DEVICE, t->input, t->plan->buffer_bytes));
    t->output = t->input;
    return t->plan->route.problem.is_real
               ? HG_ALLOCATE(pool, HG_DEVICE, t->output, t->plan->buffer_bytes)
               : HG_OK;
}

hg_status hg_fft3d_time(hg_fft3d *plan, int repeats, double hopeless, double *seconds) {
    hg_pool pool = {.context = plan->comm->context};
    trial t = {.plan = plan};
    const hg_fft3d_traffic before = plan->traffic;
    hg_status status = hg_agree(plan->comm, allocate(&pool, &t));
    if (status == HG_OK)
        status = run_many(&t, repeats, hopeless, seconds);
    plan->traffic = before;
    hg_pool_release(&pool);
    return status;
}
