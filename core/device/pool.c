#include "core/device/pool.h"

#include "core/device/gpu.h"
#include "core/device/spares.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, HUGE_PAGE_BYTES = 1 << 21 };

/* In a context that only counts, host arrays of this size and more are mapped, and not touched. */
enum { MAPPED_BYTES = 1 << 18 };

typedef enum { FROM_HEAP, FROM_GPU_RUNTIME, FROM_MAPPING, FROM_NOWHERE } origin;

struct hg_allocation {
    struct hg_allocation *older;
    void *memory;
    size_t bytes;
    hg_memory_kind kind;
    origin origin;
};

static origin origin_of(const hg_context *context, hg_memory_kind kind, size_t bytes) {
    if (!hg_only_counts(context))
        return context->device.is_gpu && kind != HG_HOST ? FROM_GPU_RUNTIME : FROM_HEAP;
    if (kind == HG_DEVICE)
        return FROM_NOWHERE;
    return bytes >= MAPPED_BYTES ? FROM_MAPPING : FROM_HEAP;
}

static bool map_untouched(void **memory, size_t bytes) {
    *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                   -1, 0);
    return *memory != MAP_FAILED;
}

static void count_allocation(hg_device *device, const struct hg_allocation *allocation) {
    *(allocation->kind == HG_DEVICE ? &device->bytes_in_use : &device->host_bytes_in_use) +=
        allocation->bytes;
    device->peak_bytes = HG_MAX(device->peak_bytes, device->bytes_in_use);
    device->host_peak_bytes = HG_MAX(device->host_peak_bytes, device->host_bytes_in_use);
    device->joint_peak_bytes =
        HG_MAX(device->joint_peak_bytes, device->bytes_in_use + device->host_bytes_in_use);
}

/* Stencils and transposes on large arrays would otherwise miss the TLB at nearly every step. */
static bool obtain_from_host(void **memory, size_t bytes) {
    const bool is_large = bytes >= 4 * (size_t)HUGE_PAGE_BYTES;
    if (posix_memalign(memory, is_large ? HUGE_PAGE_BYTES : ALIGNMENT, bytes) != 0)
        return false;
    if (is_large) /* only advice: a kernel without huge pages refuses it, and that is fine */
        (void)madvise(*memory, bytes, MADV_HUGEPAGE);
    return true;
}

static hg_status obtain(hg_context *context, struct hg_allocation *allocation) {
    const bool on_gpu = context->device.is_gpu && allocation->kind == HG_DEVICE;
    const char *failure = NULL;
    static const _Alignas(ALIGNMENT) char NOWHERE[ALIGNMENT];
    if (allocation->origin == FROM_NOWHERE)
        allocation->memory = (void *)NOWHERE;
    else if (allocation->origin == FROM_GPU_RUNTIME)
        failure = on_gpu ? hg_take_gpu_memory(context, allocation->bytes, &allocation->memory)
                         : hg_gpu.allocate(&allocation->memory, allocation->bytes, true);
    else if (!(allocation->origin == FROM_HEAP ? obtain_from_host : map_untouched)(
                 &allocation->memory, allocation->bytes))
        failure = "out of memory";
    if (!failure)
        return HG_OK;
    return hg_fail(context, HG_SYSTEM,
                   "cannot allocate %.3g GiB on the %s, with %.3g GiB in use: %s. "
                   "Use more nodes or GPUs, or a smaller problem",
                   (double)allocation->bytes / 0x1p30, on_gpu ? "GPU" : "host",
                   (double)context->device.bytes_in_use / 0x1p30, failure);
}

hg_status hg_pool_allocate(hg_pool *pool, hg_memory_kind kind, size_t count, size_t item_bytes,
                           void *address) {
    hg_context *context = pool->context;
    struct hg_allocation allocation = {.older = pool->newest, .kind = kind};
    if (__builtin_mul_overflow(count, item_bytes, &allocation.bytes))
        return hg_fail(context, HG_SYSTEM, "cannot allocate %zu items of %zu bytes", count,
                       item_bytes);
    allocation.bytes = HG_MAX(allocation.bytes, kind == HG_HOST ? 1 : ALIGNMENT);
    allocation.origin = origin_of(context, kind, allocation.bytes);

    struct hg_allocation *record = malloc(sizeof *record);
    if (!record)
        return hg_fail(context, HG_SYSTEM, "out of host memory");
    const hg_status status = obtain(context, &allocation);
    if (status != HG_OK) {
        free(record);
        return status;
    }
    *record = allocation;
    pool->newest = record;

    if (kind == HG_HOST && allocation.origin == FROM_HEAP)
        memset(allocation.memory, 0, allocation.bytes);
    if (!pool->is_overhead)
        count_allocation(&context->device, &allocation);
    memcpy(address, &allocation.memory, sizeof allocation.memory);
    return HG_OK;
}

hg_status hg_pool_upload(hg_pool *pool, const void *host, size_t bytes, void *address) {
    void *memory = NULL;
    HG_TRY(hg_pool_allocate(pool, HG_DEVICE, bytes, 1, &memory));
    memcpy(address, &memory, sizeof memory);
    return hg_copy_and_wait(pool->context, memory, host, bytes);
}

void hg_pool_release(hg_pool *pool) {
    /* The pool itself may live in one of its allocations. */
    hg_context *context = pool->context;
    struct hg_allocation *record = pool->newest;
    const bool is_counted = !pool->is_overhead;
    pool->newest = NULL;
    while (record) {
        struct hg_allocation *older = record->older;
        if (is_counted)
            *(record->kind == HG_DEVICE ? &context->device.bytes_in_use
                                        : &context->device.host_bytes_in_use) -= record->bytes;
        if (record->origin == FROM_GPU_RUNTIME) {
            const char *failure =
                record->kind == HG_PINNED
                    ? hg_gpu.release(record->memory, true)
                    : hg_give_up_gpu_memory(context, record->bytes, record->memory);
            if (failure)
                hg_warn(context, "GPU failure in freeing memory: %s", failure);
        } else if (record->origin == FROM_MAPPING) {
            if (munmap(record->memory, record->bytes) != 0)
                hg_warn(context, "cannot unmap host memory");
        } else if (record->origin == FROM_HEAP) {
            free(record->memory);
        }
        free(record);
        record = older;
    }
}
