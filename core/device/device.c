#include "core/device/device.h"

#include "core/device/gpu.h"
#include "core/device/watch.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static hg_status check(hg_context *context, const char *action, const char *failure) {
    if (!failure)
        return HG_OK;
    return hg_fail(context, HG_SYSTEM, "GPU failure in %s: %s", action, failure);
}

/* Clean-up has no status to return, and must not replace the error that it may be cleaning up. */
static void warn_on(const hg_context *context, const char *action, const char *failure) {
    if (failure)
        hg_warn(context, "GPU failure in %s: %s", action, failure);
}

static bool drives_gpu(const hg_context *context) {
    return context->device.is_gpu && !hg_only_counts(context);
}

#define ON_GPU(context, call) (drives_gpu(context) ? check(context, __func__, call) : HG_OK)

int hg_gpu_count(const char **why_none) {
    int count = 0;
    const char *failure = hg_gpu.count(&count);
    *why_none = failure ? failure : "no GPU is visible";
    return failure ? 0 : count;
}

bool hg_gpu_bus_id(int index, char bus_id[16]) {
    return !hg_gpu.bus_id(index, bus_id);
}

bool hg_gpu_make_current(int index) {
    return !hg_gpu.make_current(index);
}

hg_status hg_device_use_gpu(hg_context *context, int index) {
    const char *why_none = NULL;
    const int count = hg_gpu_count(&why_none);
    if (count == 0)
        return hg_fail(context, HG_SYSTEM, "cannot use a GPU: %s", why_none);
    if (index >= count)
        return hg_fail(context, HG_BAD_INPUT, "there is no GPU %d: this rank sees %d", index,
                       count);
    HG_TRY(check(context, "selecting the device", hg_gpu.select(index, &context->device)));
    context->device.is_gpu = true;
    context->device.index = index;
    if (!hg_gpu_bus_id(index, context->device.bus_id))
        context->device.bus_id[0] = '\0';
    return hg_stream_create(context, false, &context->device.stream);
}

/* The number after `label` at the start of a line, or SIZE_MAX if there is none. */
static size_t number_in_file(const char *path, const char *label) {
    size_t number = SIZE_MAX;
    FILE *file = fopen(path, "r");
    if (!file)
        return number;
    char line[256];
    while (number == SIZE_MAX && fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) != 0)
            continue;
        const char *digits = line + strlen(label);
        char *end = NULL;
        const size_t value = strtoull(digits, &end, 10);
        if (end != digits)
            number = value;
    }
    fclose(file);
    return number;
}

/* The least limit from `group` up to the root of the tree at `mount`. */
static size_t limit_along(const char *mount, char *group, const char *name) {
    size_t limit = SIZE_MAX;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s%s/%s", mount, group, name);
        const size_t own = number_in_file(path, "");
        limit = HG_MIN(limit, own);
    }
    return limit;
}

/* A container or a batch job is a control group, of version 1 or 2. */
static size_t control_group_limit(void) {
    size_t limit = SIZE_MAX;
    FILE *file = fopen("/proc/self/cgroup", "r");
    char line[PATH_MAX];
    while (file && fgets(line, sizeof line, file)) {
        char *old = strstr(line, ":memory:");
        size_t own = SIZE_MAX;
        if (old)
            own = limit_along("/sys/fs/cgroup/memory", strchr(old + 1, ':') + 1,
                              "memory.limit_in_bytes");
        else if (strncmp(line, "0::", 3) == 0)
            own = limit_along("/sys/fs/cgroup", line + 3, "memory.max");
        limit = HG_MIN(limit, own);
    }
    if (file)
        fclose(file);
    return limit;
}

size_t hg_host_free_bytes(void) {
    const size_t kilobytes = number_in_file("/proc/meminfo", "MemAvailable:");
    const size_t limit = control_group_limit();
    return kilobytes == SIZE_MAX ? limit : HG_MIN(limit, kilobytes * 1024);
}

hg_status hg_device_free_bytes(hg_context *context, size_t *bytes) {
    *bytes = SIZE_MAX;
    if (hg_only_counts(context))
        return HG_OK;
    if (context->device.is_gpu)
        return check(context, __func__, hg_gpu.free_bytes(bytes));
    *bytes = hg_host_free_bytes();
    return HG_OK;
}

hg_status hg_copy_on(hg_context *context, hg_stream stream, void *to, const void *from,
                     size_t bytes) {
    if (bytes == 0 || hg_only_counts(context))
        return HG_OK;
    if (context->device.is_gpu)
        return check(context, "a copy", hg_gpu.copy(to, from, bytes, stream));
    memcpy(to, from, bytes);
    return HG_OK;
}

hg_status hg_copy(hg_context *context, void *to, const void *from, size_t bytes) {
    return hg_copy_on(context, context->device.stream, to, from, bytes);
}

hg_status hg_copy_and_wait(hg_context *context, void *to, const void *from, size_t bytes) {
    HG_TRY(hg_copy(context, to, from, bytes));
    return hg_synchronize(context);
}

hg_status hg_zero(hg_context *context, void *memory, size_t bytes) {
    if (bytes == 0 || hg_only_counts(context))
        return HG_OK;
    if (context->device.is_gpu)
        return check(context, __func__, hg_gpu.zero(memory, bytes, context->device.stream));
    memset(memory, 0, bytes);
    return HG_OK;
}

hg_status hg_synchronize(hg_context *context) {
    return hg_stream_synchronize(context, context->device.stream);
}

hg_status hg_check_launch(hg_context *context, const char *kernel) {
    return drives_gpu(context) ? check(context, kernel, hg_gpu.last_error()) : HG_OK;
}

hg_status hg_stream_create(hg_context *context, bool urgent, hg_stream *stream) {
    *stream = NULL;
    return ON_GPU(context, hg_gpu.stream_create(stream, urgent));
}

void hg_stream_destroy(hg_context *context, hg_stream stream) {
    if (stream)
        warn_on(context, __func__, hg_gpu.stream_destroy(stream));
}

hg_status hg_stream_synchronize(hg_context *context, hg_stream stream) {
    HG_TRY(ON_GPU(context, hg_gpu.stream_synchronize(stream)));
    return hg_watch_check(context);
}

hg_status hg_stream_is_idle(hg_context *context, hg_stream stream, bool *idle) {
    *idle = true;
    return ON_GPU(context, hg_gpu.stream_is_idle(stream, idle));
}

hg_status hg_stream_wait(hg_context *context, hg_stream stream, hg_event event) {
    return ON_GPU(context, hg_gpu.stream_wait(stream, event));
}

hg_status hg_event_create(hg_context *context, hg_event *event) {
    *event = NULL;
    return ON_GPU(context, hg_gpu.event_create(event, false));
}

void hg_event_destroy(hg_context *context, hg_event event) {
    if (event)
        warn_on(context, __func__, hg_gpu.event_destroy(event));
}

hg_status hg_event_record(hg_context *context, hg_event event, hg_stream stream) {
    return ON_GPU(context, hg_gpu.event_record(event, stream));
}

hg_status hg_event_synchronize(hg_context *context, hg_event event) {
    HG_TRY(ON_GPU(context, hg_gpu.event_synchronize(event)));
    return hg_watch_check(context);
}

hg_status hg_event_is_done(hg_context *context, hg_event event, bool *done) {
    *done = true;
    return ON_GPU(context, hg_gpu.event_is_done(event, done));
}

typedef struct {
    hg_graph executable;
    bool has_messages;
} captured_graph;

static hg_status capture(hg_context *context, hg_status (*work)(void *), void *argument,
                         captured_graph *graph) {
    hg_device *device = &context->device;
    HG_TRY(check(context, "capturing a graph", hg_gpu.capture_begin(device->stream)));
    device->is_capturing = true;
    device->capture_has_messages = false;
    const hg_status status = work(argument);
    device->is_capturing = false;
    graph->has_messages = device->capture_has_messages;
    device->message_epoch += graph->has_messages;
    const char *failure = hg_gpu.capture_end(device->stream, &graph->executable);
    return status != HG_OK ? status : check(context, "capturing a graph", failure);
}

hg_status hg_graph_capture(hg_context *context, hg_status (*work)(void *), void *argument,
                           hg_graph *graph) {
    *graph = NULL;
    if (hg_only_counts(context))
        return work(argument);
    captured_graph *made = calloc(1, sizeof *made);
    if (!made)
        return hg_fail(context, HG_SYSTEM, "out of host memory");
    const hg_status status = capture(context, work, argument, made);
    if (status == HG_OK)
        *graph = made;
    else
        hg_graph_destroy(context, made);
    return status;
}

hg_status hg_graph_launch(hg_context *context, hg_graph graph) {
    const captured_graph *captured = graph;
    if (!drives_gpu(context))
        return HG_OK;
    context->device.message_epoch += captured->has_messages;
    return check(context, __func__,
                 hg_gpu.graph_launch(captured->executable, context->device.stream));
}

void hg_graph_destroy(hg_context *context, hg_graph graph) {
    captured_graph *captured = graph;
    if (captured && captured->executable)
        warn_on(context, __func__, hg_gpu.graph_destroy(captured->executable));
    free(captured);
}

uint64_t hg_message_epoch(hg_context *context) {
    hg_device *device = &context->device;
    if (device->is_capturing && !device->capture_has_messages) {
        device->capture_has_messages = true;
        device->message_epoch++;
    }
    return device->message_epoch;
}
