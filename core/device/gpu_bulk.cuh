/* Copies from global to shared memory that one thread starts, and that then need no instructions.
 * NVIDIA has them from sm_90 on. */
#ifndef HG_CORE_DEVICE_GPU_BULK_CUH
#define HG_CORE_DEVICE_GPU_BULK_CUH

#include "core/device/gpu_kernel.cuh"

/* Whether the code of `kernel` that this GPU would run has them. */
static inline bool hg_has_bulk_copies(const void *kernel) {
    return hg_kernel_capability(kernel) >= 90;
}

/* One warp's copies, in rounds. It lives in shared memory, and all lanes call each function. */
struct hg_bulk_copies {
    uint64_t barrier;

#if __CUDA_ARCH__ >= 900
    HG_DEVICE_INLINE void prepare() {
        if (threadIdx.x % HG_WARP == 0)
            asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address_of(&barrier)),
                         "n"(HG_WARP));
        asm volatile("fence.proxy.async;" ::: "memory");
        hg_warp_synchronize();
    }

    /* Once in each round. Addresses and size are multiples of 16 bytes, and the size may be 0. */
    HG_DEVICE_INLINE void start(void *shared, const void *global, int bytes) {
        asm volatile(
            "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address_of(&barrier)),
            "r"(bytes)
            : "memory");
        if (bytes > 0)
            asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                         "[%0], [%1], %2, [%3];" ::"r"(address_of(shared)),
                         "l"(global), "r"(bytes), "r"(address_of(&barrier))
                         : "memory");
    }

    /* Waits for all copies of the round, which count from 0. */
    HG_DEVICE_INLINE void finish(int round) {
        while (!has_finished(round)) {
        }
    }

  private:
    HG_DEVICE_INLINE bool has_finished(int round) {
        unsigned is_done = 0;
        asm volatile("{.reg .pred done;\n"
                     "mbarrier.try_wait.parity.shared::cta.b64 done, [%1], %2;\n"
                     "selp.u32 %0, 1, 0, done;}"
                     : "=r"(is_done)
                     : "r"(address_of(&barrier)), "r"(round & 1)
                     : "memory");
        return is_done;
    }

    HG_SITE unsigned address_of(const void *shared) {
        return (unsigned)__cvta_generic_to_shared(shared);
    }
#else /* never run */
    HG_DEVICE_INLINE void prepare() {
    }
    HG_DEVICE_INLINE void start(void *, const void *, int) {
    }
    HG_DEVICE_INLINE void finish(int) {
    }
#endif
};

#endif
