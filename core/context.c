#include "core/context.h"

#include "core/device/device.h"
#include "core/device/spares.h"
#include "core/device/watch.h"
#include "core/timers.h"

#include <stdarg.h>
#include <string.h>

void hg_context_init(hg_context *context, FILE *log) {
    *context = (hg_context){.device = {.name = "cpu"}, .log = log};
}

void hg_context_init_counting(hg_context *context, bool on_gpu) {
    /* Some work space grows with the multiprocessors. These are a Hopper GPU's. */
    const hg_device gpu = {.is_gpu = true,
                           .name = "gpu",
                           .capability = 90,
                           .multiprocessors = 132,
                           .shared_bytes = 227 * 1024};
    hg_context_init(context, NULL);
    if (on_gpu)
        context->device = gpu;
    context->device.only_counts = true;
    context->untimed = true;
}

void hg_context_destroy(hg_context *context) {
    hg_timers_clear(context);
    hg_watch_destroy(context);
    hg_keep_spares(context, false);
    hg_stream_destroy(context, context->device.stream);
    context->device.stream = NULL;
}

void hg_set_error(hg_context *context, const char *format, ...) {
    /* Through a copy, since the old message may be among the arguments. */
    char message[HG_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(context->error, message, strlen(message) + 1);
}

hg_status hg_fail_within(hg_context *context, hg_status status, const char *format, ...) {
    if (status == HG_OK)
        return status;
    char prefix[HG_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    return hg_fail(context, status, "%s: %s", prefix, context->error);
}

__attribute__((format(printf, 3, 0))) static void write_line(FILE *log, const char *prefix,
                                                             const char *format, va_list values) {
    if (!log)
        return;
    fputs(prefix, log);
    vfprintf(log, format, values);
    fputc('\n', log);
    fflush(log);
}

void hg_log(const hg_context *context, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line(context->log, "", format, arguments);
    va_end(arguments);
}

void hg_warn(const hg_context *context, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line(context->log, "warning: ", format, arguments);
    va_end(arguments);
}
