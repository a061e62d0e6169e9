/* The GPU vendor's runtime, under CUDA's names. */
#ifndef HG_CORE_DEVICE_GPU_VENDOR_H
#define HG_CORE_DEVICE_GPU_VENDOR_H

#include <stdbool.h>
#include <string.h>

#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>

#define HG_GPU_VENDOR "AMD"
#define HG_GPU_API "HIP"

#define cudaDevAttrMaxSharedMemoryPerBlockOptin hipDeviceAttributeMaxSharedMemoryPerBlock
#define cudaDeviceGetAttribute hipDeviceGetAttribute
#define cudaDeviceGetPCIBusId hipDeviceGetPCIBusId
#define cudaDeviceGetStreamPriorityRange hipDeviceGetStreamPriorityRange
#define cudaDeviceProp hipDeviceProp_t
#define cudaDeviceSynchronize hipDeviceSynchronize
#define cudaErrorInsufficientDriver hipErrorInsufficientDriver
#define cudaErrorInvalidValue hipErrorInvalidValue
#define cudaErrorLaunchOutOfResources hipErrorLaunchOutOfResources
#define cudaErrorNotReady hipErrorNotReady
#define cudaError_t hipError_t
#define cudaEventCreateWithFlags hipEventCreateWithFlags
#define cudaEventDestroy hipEventDestroy
#define cudaEventDisableTiming hipEventDisableTiming
#define cudaEventElapsedTime hipEventElapsedTime
#define cudaEventQuery hipEventQuery
#define cudaEventRecord hipEventRecord
#define cudaEventSynchronize hipEventSynchronize
#define cudaEvent_t hipEvent_t
#define cudaFree hipFree
#define cudaFreeHost hipHostFree
#define cudaFuncAttributeMaxDynamicSharedMemorySize hipFuncAttributeMaxDynamicSharedMemorySize
#define cudaFuncSetAttribute hipFuncSetAttribute
#define cudaGetDevice hipGetDevice
#define cudaGetDeviceCount hipGetDeviceCount
#define cudaGetDeviceProperties hipGetDeviceProperties
#define cudaGetErrorString hipGetErrorString
#define cudaGetLastError hipGetLastError
#define cudaGraphDestroy hipGraphDestroy
#define cudaGraphExecDestroy hipGraphExecDestroy
#define cudaGraphExec_t hipGraphExec_t
#define cudaGraphInstantiateFlagUseNodePriority 0
#define cudaGraphInstantiateWithFlags hipGraphInstantiateWithFlags
#define cudaGraphLaunch hipGraphLaunch
#define cudaGraph_t hipGraph_t
#define cudaHostRegister hipHostRegister
#define cudaHostRegisterDefault hipHostRegisterDefault
#define cudaHostUnregister hipHostUnregister
#define cudaIpcCloseMemHandle hipIpcCloseMemHandle
#define cudaIpcGetMemHandle hipIpcGetMemHandle
#define cudaIpcMemHandle_t hipIpcMemHandle_t
#define cudaIpcMemLazyEnablePeerAccess hipIpcMemLazyEnablePeerAccess
#define cudaIpcOpenMemHandle hipIpcOpenMemHandle
#define cudaMalloc hipMalloc
#define cudaMallocHost(memory, bytes) hipHostMalloc(memory, bytes, hipHostMallocDefault)
#define cudaMemGetInfo hipMemGetInfo
#define cudaMemcpyAsync hipMemcpyAsync
#define cudaMemcpyDefault hipMemcpyDefault
#define cudaMemsetAsync hipMemsetAsync
#define cudaOccupancyMaxActiveBlocksPerMultiprocessor hipOccupancyMaxActiveBlocksPerMultiprocessor
#define cudaPointerAttributes hipPointerAttribute_t
#define cudaPointerGetAttributes hipPointerGetAttributes
#define cudaSetDevice hipSetDevice
#define cudaStreamBeginCapture hipStreamBeginCapture
#define cudaStreamCaptureModeThreadLocal hipStreamCaptureModeThreadLocal
#define cudaStreamCreateWithPriority hipStreamCreateWithPriority
#define cudaStreamDestroy hipStreamDestroy
#define cudaStreamEndCapture hipStreamEndCapture
#define cudaStreamNonBlocking hipStreamNonBlocking
#define cudaStreamQuery hipStreamQuery
#define cudaStreamSynchronize hipStreamSynchronize
#define cudaStreamWaitEvent hipStreamWaitEvent
#define cudaStream_t hipStream_t
#define cudaSuccess hipSuccess

static inline hipError_t hg_gpu_uuid(int index, const struct hipDeviceProp_t *properties,
                                     unsigned char uuid[16]) {
    (void)properties; /* which have it only from ROCm 6 on */
    hipUUID found = {{0}};
    const hipError_t error = hipDeviceGetUuid(&found, index);
    memcpy(uuid, found.bytes, sizeof found.bytes);
    return error;
}

static inline bool hg_gpu_can_use(const struct hipPointerAttribute_t *about, int device) {
    return about->isManaged || (about->devicePointer && about->device == device);
}
#else
#include <cuda_runtime_api.h>

#define HG_GPU_VENDOR "NVIDIA"
#define HG_GPU_API "CUDA"

static inline cudaError_t hg_gpu_uuid(int index, const struct cudaDeviceProp *properties,
                                      unsigned char uuid[16]) {
    (void)index;
    memcpy(uuid, properties->uuid.bytes, sizeof properties->uuid.bytes);
    return cudaSuccess;
}

static inline bool hg_gpu_can_use(const struct cudaPointerAttributes *about, int device) {
    return about->type == cudaMemoryTypeManaged ||
           (about->type == cudaMemoryTypeDevice && about->device == device);
}
#endif

#endif
