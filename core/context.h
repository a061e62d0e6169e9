/* The state that every library call shares: the device, the last error, the log and the timers.
 * Nothing here is collective, unless it says so. */
#ifndef HG_CORE_CONTEXT_H
#define HG_CORE_CONTEXT_H

#include "core/portable.h"

#include <stdio.h>

HG_BEGIN_C

/* The values are the program's exit statuses. */
typedef enum {
    HG_OK = 0,
    HG_BAD_INPUT = 2, /* command line, config, data file or argument */
    HG_NUMERICAL = 3, /* no convergence, a singular matrix, NaN */
    HG_SYSTEM = 4,    /* memory, I/O, device or MPI */
    HG_STOPPED = 75   /* stopped early; running again continues */
} hg_status;

/* Returns from the calling function if `call` fails. */
#define HG_TRY(call)                                                                               \
    do {                                                                                           \
        const hg_status hg_try_status = (call);                                                    \
        if (hg_try_status != HG_OK)                                                                \
            return hg_try_status;                                                                  \
    } while (0)

enum { HG_MESSAGE_BYTES = 8192 };

/* A queue of device work. On the CPU it is NULL, and work is done when the call returns. */
typedef void *hg_stream;

typedef struct {
    bool is_gpu;
    char name[256];         /* "cpu", or the GPU's model */
    unsigned char uuid[16]; /* tells GPUs apart whatever CUDA_VISIBLE_DEVICES hides */
    int capability;         /* 90 for compute capability 9.0 */
    int multiprocessors;
    int shared_bytes; /* the most shared memory of one block */
    hg_stream stream; /* all work goes here unless a call takes a stream */
    size_t bytes_in_use, peak_bytes;
    size_t host_bytes_in_use, host_peak_bytes; /* of HG_HOST and HG_PINNED memory */
    size_t joint_peak_bytes;                   /* of device and host memory together */
    bool only_counts;                          /* see hg_context_init_counting */
    char bus_id[16];                           /* the GPU's PCI address, as Linux writes it */
    bool is_capturing, capture_has_messages;   /* see hg_graph_capture and hg_message_epoch */
    uint64_t message_epoch;
    struct hg_watch *watch; /* see core/device/watch.h */
    int index;              /* among the GPUs that this process sees */
    bool keeps_spares;      /* see core/device/spares.h */
    struct hg_spare *spares;
    size_t spare_bytes;
} hg_device;

typedef struct {
    hg_device device;
    FILE *log;                           /* NULL on ranks that stay silent */
    bool untimed;                        /* timers do nothing */
    bool detailed_timers;                /* use no graphs, since timers cannot see into them */
    struct hg_work_recording *recording; /* while a graph is captured; timers then do nothing */
    const char *halo_transport;          /* of the latest exchange, or NULL */
    struct hg_timers *timers;            /* see core/timers.h */
    char error[HG_MESSAGE_BYTES];        /* cause and remedy of the last failure */
    hg_status (*poll_stop)(void *owner); /* optional; see hg_allow_stop */
    void *stop_owner;
    hg_status (*agree_on_status)(void *owner,
                                 hg_status status); /* optional; see hg_before_cleanup */
    void *agreement_owner;
} hg_context;

/* Marks a place in long work where it may be dropped: HG_STOPPED if the context's owner wants that.
 * This call is collective, over all of the owner's ranks. */
static inline hg_status hg_allow_stop(hg_context *context) {
    return context->poll_stop ? context->poll_stop(context->stop_owner) : HG_OK;
}

/* Comes between work that may fail on one rank alone and a clean-up that is collective, in which
 * that rank would hang. The owner may end the job here. Collective like hg_allow_stop. */
static inline hg_status hg_before_cleanup(hg_context *context, hg_status status) {
    return context->agree_on_status ? context->agree_on_status(context->agreement_owner, status)
                                    : status;
}

/* Makes a context that computes on the CPU. Cannot fail. */
void hg_context_init(hg_context *context, FILE *log);

/* Makes a silent context that learns how much memory some work takes, on a GPU that need not exist
 * or on the CPU. Allocations are counted in the device's peaks. Device memory has no storage, and
 * large host arrays have pages only where they are touched. Kernels and copies do nothing, so code
 * that steers by their results must ask hg_only_counts, and take each kind of step once. */
void hg_context_init_counting(hg_context *context, bool on_gpu);

HG_INLINE bool hg_only_counts(const hg_context *context) {
    return context->device.only_counts;
}

void hg_context_destroy(hg_context *context);

/* Records the message. Callers use hg_fail. */
void hg_set_error(hg_context *context, const char *format, ...) HG_PRINTF(2);

/* Records a printf-style message, and has the value `status`. A macro, so that compilers and
 * analysers see that a failure is never HG_OK. */
#define hg_fail(context, status, ...) (hg_set_error(context, __VA_ARGS__), (status))

/* If `status` is a failure, puts "<text>: " before the recorded message. Returns `status`. */
hg_status hg_fail_within(hg_context *context, hg_status status, const char *format, ...)
    HG_PRINTF(3);

/* Write one line to the log and flush it, so that a batch job's output is current. */
void hg_log(const hg_context *context, const char *format, ...) HG_PRINTF(2);
void hg_warn(const hg_context *context, const char *format, ...) HG_PRINTF(2);

HG_END_C

#endif
