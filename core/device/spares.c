#include "core/device/spares.h"

#include "core/device/gpu.h"

#include <stdlib.h>

/* Without this share of the peak, a growing job would keep not even its small arrays. */
enum { SLACK_DIVISOR = 128 };

/* The list runs from the largest to the smallest. */
struct hg_spare {
    struct hg_spare *smaller;
    void *memory;
    size_t bytes;
};

static struct hg_spare **place_of(hg_device *device, size_t bytes) {
    struct hg_spare **link = &device->spares;
    while (*link && (*link)->bytes > bytes)
        link = &(*link)->smaller;
    return link;
}

static void *unlist(hg_device *device, struct hg_spare **link) {
    struct hg_spare *spare = *link;
    void *memory = spare->memory;
    device->spare_bytes -= spare->bytes;
    *link = spare->smaller;
    free(spare);
    return memory;
}

/* Frees the smallest spare that is enough, or else the largest ones. */
static void shrink_to(hg_context *context, size_t bytes) {
    hg_device *device = &context->device;
    while (device->spares && device->spare_bytes > bytes) {
        struct hg_spare **link = &device->spares;
        while ((*link)->smaller && (*link)->smaller->bytes >= device->spare_bytes - bytes)
            link = &(*link)->smaller;
        const char *failure = hg_gpu.release(unlist(device, link), false);
        if (failure)
            hg_warn(context, "GPU failure in freeing memory: %s", failure);
    }
}

void hg_keep_spares(hg_context *context, bool keeps) {
    context->device.keeps_spares = keeps;
    if (!keeps)
        shrink_to(context, 0);
}

const char *hg_take_gpu_memory(hg_context *context, size_t bytes, void **memory) {
    hg_device *device = &context->device;
    struct hg_spare **link = place_of(device, bytes);
    if (*link && (*link)->bytes == bytes) {
        *memory = unlist(device, link);
        return NULL;
    }
    const size_t unused = device->peak_bytes - HG_MIN(device->bytes_in_use, device->peak_bytes);
    shrink_to(context, unused - HG_MIN(bytes, unused) + device->peak_bytes / SLACK_DIVISOR);
    const char *failure = hg_gpu.allocate(memory, bytes, false);
    if (!failure || !device->spares)
        return failure;
    shrink_to(context, 0);
    return hg_gpu.allocate(memory, bytes, false);
}

const char *hg_give_up_gpu_memory(hg_context *context, size_t bytes, void *memory) {
    hg_device *device = &context->device;
    struct hg_spare *spare = device->keeps_spares ? malloc(sizeof *spare) : NULL;
    if (!spare)
        return hg_gpu.release(memory, false);
    struct hg_spare **link = place_of(device, bytes);
    *spare = (struct hg_spare){*link, memory, bytes};
    *link = spare;
    device->spare_bytes += bytes;
    return hg_gpu.synchronize_all();
}
