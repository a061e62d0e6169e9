/* The vendor runtime behind core/device/device.h and core/device/pool.h; private to core/.
 * A call that returns text gives NULL, or the runtime's description of the failure. */
#ifndef HG_CORE_DEVICE_GPU_H
#define HG_CORE_DEVICE_GPU_H

#include "core/device/device.h"
#include "core/device/word_steps.h"

typedef struct {
    const char *(*count)(int *count);
    const char *(*bus_id)(int index, char bus_id[16]);
    const char *(*make_current)(int index);
    const char *(*select)(int index, hg_device *device);
    const char *(*free_bytes)(size_t *bytes);
    const char *(*allocate)(void **memory, size_t bytes, bool pinned_host);
    const char *(*release)(void *memory, bool pinned_host);
    bool (*owns)(const void *memory);
    const char *(*pin)(void *memory, size_t bytes);
    const char *(*unpin)(void *memory);
    const char *(*share)(void *memory, char handle[64]);
    const char *(*map)(const char handle[64], void **memory);
    const char *(*unmap)(void *memory);
    const char *(*copy)(void *to, const void *from, size_t bytes, hg_stream stream);
    const char *(*zero)(void *memory, size_t bytes, hg_stream stream);
    const char *(*word_steps)(const hg_word_step *steps, int count, hg_stream stream);
    const char *(*last_error)(void);
    const char *(*synchronize_all)(void);
    const char *(*stream_create)(hg_stream *stream, bool urgent);
    const char *(*stream_destroy)(hg_stream stream);
    const char *(*stream_synchronize)(hg_stream stream);
    const char *(*stream_is_idle)(hg_stream stream, bool *idle);
    const char *(*stream_wait)(hg_stream stream, hg_event event);
    const char *(*event_create)(hg_event *event, bool keeps_time);
    const char *(*event_seconds)(hg_event from, hg_event to, double *seconds);
    const char *(*event_destroy)(hg_event event);
    const char *(*event_record)(hg_event event, hg_stream stream);
    const char *(*event_synchronize)(hg_event event);
    const char *(*event_is_done)(hg_event event, bool *done);
    const char *(*capture_begin)(hg_stream stream);
    const char *(*capture_end)(hg_stream stream, hg_graph *graph);
    const char *(*graph_launch)(hg_graph graph, hg_stream stream);
    const char *(*graph_destroy)(hg_graph graph);
} hg_gpu_runtime;

extern const hg_gpu_runtime hg_gpu;

#endif
