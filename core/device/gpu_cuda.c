/* The CUDA runtime, or through core/device/gpu_vendor.h that of HIP. */
#include "core/device/gpu.h"
#include "core/device/gpu_vendor.h"

#include <ctype.h>
#include <string.h>

#ifndef __HIP_PLATFORM_AMD__
#include <cuda.h>
#include <dlfcn.h>
#endif

static const char *describe(cudaError_t error) {
    if (error == cudaSuccess)
        return NULL;
    (void)cudaGetLastError(); /* or the next launch check would report it again */
    return cudaGetErrorString(error);
}

static const char *count_devices(int *count) {
    const cudaError_t error = cudaGetDeviceCount(count);
    const char *description = describe(error);
    return error == cudaErrorInsufficientDriver
               ? "there is no " HG_GPU_VENDOR
                 " driver, or it is older than this build's " HG_GPU_API
               : description;
}

static const char *find_bus_id(int index, char bus_id[16]) {
    const cudaError_t error = cudaDeviceGetPCIBusId(bus_id, 16, index);
    for (int i = 0; error == cudaSuccess && i < 16 && bus_id[i]; i++)
        bus_id[i] = (char)tolower((unsigned char)bus_id[i]);
    return describe(error);
}

static const char *make_current(int index) {
    return describe(cudaSetDevice(index));
}

static const char *select_device(int index, hg_device *device) {
    struct cudaDeviceProp properties;
    cudaError_t error = cudaSetDevice(index);
    if (error == cudaSuccess)
        error = cudaGetDeviceProperties(&properties, index);
    if (error == cudaSuccess)
        error = hg_gpu_uuid(index, &properties, device->uuid);
    if (error == cudaSuccess)
        error = cudaDeviceGetAttribute(&device->shared_bytes,
                                       cudaDevAttrMaxSharedMemoryPerBlockOptin, index);
    if (error != cudaSuccess)
        return describe(error);
    snprintf(device->name, sizeof device->name, "%s", properties.name);
    device->capability = 10 * properties.major + properties.minor;
    device->multiprocessors = properties.multiProcessorCount;
    return NULL;
}

static const char *free_bytes(size_t *bytes) {
    size_t total = 0;
    return describe(cudaMemGetInfo(bytes, &total));
}

static const char *allocate(void **memory, size_t bytes, bool pinned_host) {
    return describe(pinned_host ? cudaMallocHost(memory, bytes) : cudaMalloc(memory, bytes));
}

static const char *release(void *memory, bool pinned_host) {
    return describe(pinned_host ? cudaFreeHost(memory) : cudaFree(memory));
}

static bool owns(const void *memory) {
    struct cudaPointerAttributes about;
    int current = -1;
    if (describe(cudaPointerGetAttributes(&about, memory)) || describe(cudaGetDevice(&current)))
        return false;
    return hg_gpu_can_use(&about, current);
}

static const char *pin(void *memory, size_t bytes) {
    return describe(cudaHostRegister(memory, bytes, cudaHostRegisterDefault));
}

static const char *unpin(void *memory) {
    return describe(cudaHostUnregister(memory));
}

_Static_assert(sizeof(cudaIpcMemHandle_t) == 64, "an IPC handle has 64 bytes");

static const char *share(void *memory, char handle[64]) {
    cudaIpcMemHandle_t made = {{0}};
    const cudaError_t error = cudaIpcGetMemHandle(&made, memory);
    memcpy(handle, &made, sizeof made);
    return describe(error);
}

static const char *map(const char handle[64], void **memory) {
    cudaIpcMemHandle_t given;
    memcpy(&given, handle, sizeof given);
    return describe(cudaIpcOpenMemHandle(memory, given, cudaIpcMemLazyEnablePeerAccess));
}

static const char *unmap(void *memory) {
    return describe(cudaIpcCloseMemHandle(memory));
}

static const char *copy(void *to, const void *from, size_t bytes, hg_stream stream) {
    return describe(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

static const char *zero(void *memory, size_t bytes, hg_stream stream) {
    return describe(cudaMemsetAsync(memory, 0, bytes, stream));
}

#ifdef __HIP_PLATFORM_AMD__
static const char *word_steps(const hg_word_step *steps, int count, hg_stream stream) {
    (void)steps, (void)count, (void)stream;
    return "HIP's streams cannot wait for ordinary device memory";
}
#else
/* The driver is not linked, so that the program also starts on machines without one. */
static const char *word_steps(const hg_word_step *steps, int count, hg_stream stream) {
    static __typeof__(cuStreamBatchMemOp) *queue_batch;
    if (!queue_batch) {
        void *driver = dlopen("libcuda.so.1", RTLD_NOW);
        *(void **)&queue_batch = driver ? dlsym(driver, "cuStreamBatchMemOp_v2") : NULL;
    }
    if (!queue_batch)
        return "stream memory operations need a driver for CUDA 11.7 or later";
    CUstreamBatchMemOpParams batch[HG_MAX_WORD_STEPS];
    memset(batch, 0, sizeof *batch * (size_t)count);
    for (int i = 0; i < count; i++) {
        if (steps[i].action == HG_WRITE_WORD) {
            batch[i].writeValue.operation = CU_STREAM_MEM_OP_WRITE_VALUE_32;
            batch[i].writeValue.address = (CUdeviceptr)steps[i].word;
            batch[i].writeValue.value = steps[i].value;
        } else {
            batch[i].waitValue.operation = CU_STREAM_MEM_OP_WAIT_VALUE_32;
            batch[i].waitValue.address = (CUdeviceptr)steps[i].word;
            batch[i].waitValue.value = steps[i].value;
            batch[i].waitValue.flags = CU_STREAM_WAIT_VALUE_EQ;
        }
    }
    /* The runtime's numbers for errors are the driver's. */
    return describe((cudaError_t)queue_batch(stream, (unsigned)count, batch, 0));
}
#endif

static const char *last_error(void) {
    return describe(cudaGetLastError());
}

static const char *synchronize_all(void) {
    return describe(cudaDeviceSynchronize());
}

static const char *stream_create(hg_stream *stream, bool urgent) {
    int lowest = 0;
    int highest = 0;
    cudaError_t error = cudaDeviceGetStreamPriorityRange(&lowest, &highest);
    if (error == cudaSuccess)
        error = cudaStreamCreateWithPriority((cudaStream_t *)stream, cudaStreamNonBlocking,
                                             urgent ? highest : lowest);
    return describe(error);
}

static const char *stream_destroy(hg_stream stream) {
    return describe(cudaStreamDestroy(stream));
}

static const char *stream_synchronize(hg_stream stream) {
    return describe(cudaStreamSynchronize(stream));
}

static const char *stream_is_idle(hg_stream stream, bool *idle) {
    const cudaError_t error = cudaStreamQuery(stream);
    *idle = error == cudaSuccess;
    return error == cudaErrorNotReady ? NULL : describe(error);
}

static const char *stream_wait(hg_stream stream, hg_event event) {
    return describe(cudaStreamWaitEvent(stream, event, 0));
}

static const char *event_create(hg_event *event, bool keeps_time) {
    return describe(
        cudaEventCreateWithFlags((cudaEvent_t *)event, keeps_time ? 0 : cudaEventDisableTiming));
}

static const char *event_seconds(hg_event from, hg_event to, double *seconds) {
    float milliseconds = 0;
    const cudaError_t error = cudaEventElapsedTime(&milliseconds, from, to);
    *seconds = 1e-3 * milliseconds;
    return describe(error);
}

static const char *event_destroy(hg_event event) {
    return describe(cudaEventDestroy(event));
}

static const char *event_record(hg_event event, hg_stream stream) {
    return describe(cudaEventRecord(event, stream));
}

static const char *event_synchronize(hg_event event) {
    return describe(cudaEventSynchronize(event));
}

static const char *event_is_done(hg_event event, bool *done) {
    const cudaError_t error = cudaEventQuery(event);
    *done = error == cudaSuccess;
    return error == cudaErrorNotReady ? NULL : describe(error);
}

static const char *capture_begin(hg_stream stream) {
    return describe(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
}

static const char *capture_end(hg_stream stream, hg_graph *graph) {
    cudaGraph_t recording = NULL;
    const cudaError_t error = cudaStreamEndCapture(stream, &recording);
    if (error != cudaSuccess)
        return describe(error);
    const cudaError_t made = cudaGraphInstantiateWithFlags((cudaGraphExec_t *)graph, recording,
                                                           cudaGraphInstantiateFlagUseNodePriority);
    const cudaError_t destroyed = cudaGraphDestroy(recording);
    return describe(made != cudaSuccess ? made : destroyed);
}

static const char *graph_launch(hg_graph graph, hg_stream stream) {
    return describe(cudaGraphLaunch(graph, stream));
}

static const char *graph_destroy(hg_graph graph) {
    return describe(cudaGraphExecDestroy(graph));
}

const hg_gpu_runtime hg_gpu = {
    .count = count_devices,
    .bus_id = find_bus_id,
    .make_current = make_current,
    .select = select_device,
    .free_bytes = free_bytes,
    .allocate = allocate,
    .release = release,
    .owns = owns,
    .pin = pin,
    .unpin = unpin,
    .share = share,
    .map = map,
    .unmap = unmap,
    .copy = copy,
    .zero = zero,
    .word_steps = word_steps,
    .last_error = last_error,
    .synchronize_all = synchronize_all,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .stream_synchronize = stream_synchronize,
    .stream_is_idle = stream_is_idle,
    .stream_wait = stream_wait,
    .event_create = event_create,
    .event_seconds = event_seconds,
    .event_destroy = event_destroy,
    .event_record = event_record,
    .event_synchronize = event_synchronize,
    .event_is_done = event_is_done,
    .capture_begin = capture_begin,
    .capture_end = capture_end,
    .graph_launch = graph_launch,
    .graph_destroy = graph_destroy,
};
