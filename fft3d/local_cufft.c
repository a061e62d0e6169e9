#include "fft3d/local.h"

#include "fft3d/hermitian.h"

#include <cufftXt.h>

typedef struct {
    hg_context *context;
    cufftHandle handle;
    bool has_handle, needs_work;
    hg_local_shape shape;
} cufft_plan;

static hg_status check(hg_context *context, cufftResult result, const char *action) {
    if (result == CUFFT_SUCCESS)
        return HG_OK;
    const char *cause = "";
    if (result == CUFFT_ALLOC_FAILED)
        cause = ", out of GPU memory. Use more GPUs";
    if (result == CUFFT_INVALID_SIZE || result == CUFFT_NOT_SUPPORTED)
        cause = ", an unsupported size. Use more ranks, or extents with smaller prime factors";
    return hg_fail(context, HG_SYSTEM, "cuFFT failed in %s: error %d%s", action, (int)result,
                   cause);
}

/* How one side of a transform lies in memory, in cuFFT's terms. */
typedef struct {
    long long embed[3];
    long long distance;
} side;

static side describe_side(const hg_local_shape *shape, int rank, const long long lengths[3],
                          long long row) {
    side described = {.distance = 1};
    for (int i = 0; i < rank; i++) {
        described.embed[i] = i == rank - 1 ? row : lengths[i];
        described.distance *= shape->stride == 1 ? described.embed[i] : 1;
    }
    return described;
}

static cufftType type_of(const hg_local_shape *shape) {
    const bool is_double = shape->precision == HG_DOUBLE;
    if (shape->real_pitch == 0)
        return is_double ? CUFFT_Z2Z : CUFFT_C2C;
    if (shape->backward)
        return is_double ? CUFFT_Z2D : CUFFT_C2R;
    return is_double ? CUFFT_D2Z : CUFFT_R2C;
}

static hg_status create(hg_pool *pool, const hg_local_shape *shape, void **made,
                        size_t *work_bytes) {
    hg_context *context = pool->context;
    cufft_plan *plan = NULL;
    HG_TRY(HG_ALLOCATE(pool, HG_HOST, plan, 1));
    *made = plan;
    plan->context = context;
    plan->shape = *shape;

    long long lengths[3] = {1, 1, 1};
    int rank = 0;
    for (int i = 0; i < shape->rank; i++)
        if (shape->lengths[i] > 1 || (i == shape->rank - 1 && (rank == 0 || shape->real_pitch > 0)))
            lengths[rank++] = shape->lengths[i];
    const long long row = lengths[HG_MAX(rank, 1) - 1];
    const bool is_real = shape->real_pitch > 0;
    side field = describe_side(shape, rank, lengths, is_real ? shape->real_pitch : row);
    side spectrum = describe_side(shape, rank, lengths, is_real ? row / 2 + 1 : row);
    side *from = shape->backward ? &spectrum : &field;
    side *to = shape->backward ? &field : &spectrum;
    const bool is_plain = !is_real && shape->stride == 1;

    HG_TRY(check(context, cufftCreate(&plan->handle), "planning"));
    plan->has_handle = true;
    HG_TRY(check(context, cufftSetAutoAllocation(plan->handle, 0), "planning"));
    HG_TRY(check(context,
                 cufftMakePlanMany64(plan->handle, rank, lengths, is_plain ? NULL : from->embed,
                                     shape->stride, from->distance, is_plain ? NULL : to->embed,
                                     shape->stride, to->distance, type_of(shape), shape->count,
                                     work_bytes),
                 "planning"));
    plan->needs_work = *work_bytes > 0;
    return check(context, cufftSetStream(plan->handle, context->device.stream), "planning");
}

static hg_status run(void *made, const void *from, void *to, void *work) {
    const cufft_plan *plan = made;
    const bool backward = plan->shape.backward;
    if (backward && plan->shape.real_pitch > 0)
        HG_TRY(hg_make_hermitian(plan->context, &plan->shape, (void *)from));
    if (plan->needs_work)
        HG_TRY(check(plan->context, cufftSetWorkArea(plan->handle, work), "a transform"));
    return check(
        plan->context,
        cufftXtExec(plan->handle, (void *)from, to, backward ? CUFFT_INVERSE : CUFFT_FORWARD),
        "a transform");
}

static void destroy(void *made) {
    const cufft_plan *plan = made;
    if (plan && plan->has_handle && cufftDestroy(plan->handle) != CUFFT_SUCCESS)
        hg_warn(plan->context, "cuFFT failed in destroying a plan");
}

hg_local_library hg_local_cufft(void) {
    return (hg_local_library){create, run, destroy};
}
