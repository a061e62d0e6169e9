/* GPU memory that pools have released, and that is kept for later requests of the same size. This
 * spares the driver's work, which takes about 2 ms for each GiB. Spare and used memory together
 * stay within 1% of the context's peak. Nothing here is collective. */
#ifndef HG_CORE_DEVICE_SPARES_H
#define HG_CORE_DEVICE_SPARES_H

#include "core/context.h"

/* A context starts without spares, which suits a caller that shares the GPU with other code.
 * Turning them off frees them. */
void hg_keep_spares(hg_context *context, bool keeps);

/* For core/device/pool.c. They return NULL, or the runtime's description of a failure. Memory is
 * given up only once the device has finished with it. */
const char *hg_take_gpu_memory(hg_context *context, size_t bytes, void **memory);
const char *hg_give_up_gpu_memory(hg_context *context, size_t bytes, void *memory);

#endif
