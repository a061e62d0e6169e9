#include "core/pool.h"

#include "core/gpu.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, HUGE_PAGE_BYTES = 1 << 21 };

struct hg_allocation {
    struct hg_allocation *older;
    void *memory;
    size_t bytes;
    hg_memory_kind kind;
};

static bool is_from_gpu_runtime(const hg_context *context, hg_memory_kind kind) {
    return context->device.is_gpu && kind != HG_HOST;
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
    if (is_from_gpu_runtime(context, allocation->kind))
        failure = hg_gpu.allocate(&allocation->memory, allocation->bytes, !on_gpu);
    else if (!obtain_from_host(&allocation->memory, allocation->bytes))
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

    if (kind == HG_HOST)
        memset(allocation.memory, 0, allocation.bytes);
    if (kind == HG_DEVICE) {
        hg_device *device = &context->device;
        device->bytes_in_use += allocation.bytes;
        device->peak_bytes = HG_MAX(device->peak_bytes, device->bytes_in_use);
    }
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
    pool->newest = NULL;
    while (record) {
        struct hg_allocation *older = record->older;
        if (record->kind == HG_DEVICE)
            context->device.bytes_in_use -= record->bytes;
        if (is_from_gpu_runtime(context, record->kind)) {
            const char *failure = hg_gpu.release(record->memory, record->kind == HG_PINNED);
            if (failure)
                hg_warn(context, "GPU failure in freeing memory: %s", failure);
        } else {
            free(record->memory);
        }
        free(record);
        record = older;
    }
}
