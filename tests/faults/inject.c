#include "tests/faults/inject.h"

#include "app/run/stop.h"
#include "core/device/device.h"
#include "core/timers.h"
#include "lattice/actions/operator.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

injection fault;
bool lacks_fallocate, stops_early;

bool strikes(fault_kind kind) {
    if (kind != fault.kind)
        return false;
    const bool lasts = kind == FULL_DISK || kind == LASTING_NAN;
    fault.seen++;
    return fault.seen == fault.at || (lasts && fault.at > 0 && fault.seen > fault.at);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap fixes these names. */
#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

/* A pool's every allocation starts with a malloc, which is a separate occasion. */
WRAP(int, posix_memalign, void **memory, size_t alignment, size_t bytes) {
    return strikes(FAILED_ALLOCATION) ? ENOMEM : __real_posix_memalign(memory, alignment, bytes);
}

WRAP(void *, malloc, size_t bytes) {
    return strikes(FAILED_ALLOCATION) ? NULL : __real_malloc(bytes);
}

WRAP(void *, calloc, size_t count, size_t bytes) {
    return strikes(FAILED_ALLOCATION) ? NULL : __real_calloc(count, bytes);
}

WRAP(void *, realloc, void *old, size_t bytes) {
    return strikes(FAILED_ALLOCATION) ? NULL : __real_realloc(old, bytes);
}

WRAP(FILE *, open_memstream, char **text, size_t *length) {
    return strikes(FAILED_ALLOCATION) ? NULL : __real_open_memstream(text, length);
}

WRAP(hg_status, hg_synchronize, hg_context *context) {
    return !hg_only_counts(context) && strikes(FAILED_DEVICE)
               ? hg_fail(context, HG_SYSTEM, "the injected fault")
               : __real_hg_synchronize(context);
}

/* Timers on a GPU record an event where those on a CPU synchronize. */
WRAP(hg_status, hg_event_record, hg_context *context, hg_event event, hg_stream stream) {
    return context->device.is_gpu && !hg_only_counts(context) && strikes(FAILED_DEVICE)
               ? hg_fail(context, HG_SYSTEM, "the injected fault")
               : __real_hg_event_record(context, event, stream);
}

WRAP(hg_status, hg_device_free_bytes, hg_context *context, size_t *bytes) {
    const char *setting = getenv("HALOGRID_FREE_BYTES");
    HG_TRY(__real_hg_device_free_bytes(context, bytes));
    *bytes = setting ? strtoull(setting, NULL, 10) : *bytes;
    return HG_OK;
}

WRAP(hg_status, hg_stop_poll, hg_stop *stop, double seconds) {
    const bool has_started = hg_timer_depth(stop->comm->context) > 0;
    return stops_early && has_started ? hg_fail(stop->comm->context, HG_STOPPED, "as injected")
                                      : __real_hg_stop_poll(stop, seconds);
}

/* All bits set is a NaN in every precision. */
static hg_status poison(hg_field field) {
    static const uint64_t ONES[2] = {UINT64_MAX, UINT64_MAX};
    return hg_copy_and_wait(field.geometry->context, field.data, ONES, sizeof ONES);
}

WRAP(hg_status, hg_reduced_apply, hg_operator *op, hg_field out, hg_field in, hg_field scratch) {
    HG_TRY(__real_hg_reduced_apply(op, out, in, scratch));
    if (hg_only_counts(op->geometry->context))
        return HG_OK;
    return op->geometry->level == 0 && (strikes(PASSING_NAN) || strikes(LASTING_NAN)) ? poison(out)
                                                                                      : HG_OK;
}

WRAP(hg_status, hg_reduced_residual, hg_operator *op, hg_field residual, hg_field rhs, hg_field x,
     hg_field scratch) {
    HG_TRY(__real_hg_reduced_residual(op, residual, rhs, x, scratch));
    if (hg_only_counts(op->geometry->context))
        return HG_OK;
    return residual.precision == HG_DOUBLE && strikes(LASTING_NAN) ? poison(residual) : HG_OK;
}

WRAP(int, MPI_Init_thread, int *argc, char ***argv, int required, int *provided) {
    const int result = __real_MPI_Init_thread(argc, argv, required, provided);
    const char *setting = getenv("HALOGRID_FAULT");
    int rank = 0;
    if (result != MPI_SUCCESS || !setting || MPI_Comm_rank(MPI_COMM_WORLD, &rank) != MPI_SUCCESS)
        return result;
    char *rest = NULL;
    fault.at = (int)strtol(setting + strcspn(setting, " "), &rest, 10);
    if (strtol(rest, NULL, 10) == rank)
        fault.kind = *setting == 'd' ? FAILED_DEVICE : *setting == 'p' ? PASSING_NAN : LASTING_NAN;
    return result;
}
/* NOLINTEND(bugprone-reserved-identifier) */
