/* How our own kernels cut a transform into stages; private to fft3d/. Nothing is collective.
 *
 * They decimate in frequency (Gentleman and Sande, 1966). A stage of radix r turns each transform
 * of length L into r of length m = L / r, in place:
 *
 *     y_(j + q m) = w^(j q) sum_p x_(j + p m) w^(p q m),    w = exp(-2 pi i / L).
 *
 * That leaves each mode at the place whose digits are the mode's in reverse. */
#ifndef HG_FFT3D_RADICES_H
#define HG_FFT3D_RADICES_H

#include "core/device/pool.h"

HG_BEGIN_C

enum { HG_LARGEST_RADIX = 10 };

/* A kernel's argument that is indexed by a variable would be copied to local memory. */
typedef struct {
    int count;
    uint32_t packed; /* four bits for each stage */
} hg_radices;

HG_INLINE int hg_radix(hg_radices radices, int stage) {
    return (int)(radices.packed >> 4 * stage & 15);
}

static inline bool hg_is_power_of_two(int64_t length) {
    return (length & (length - 1)) == 0;
}

/* The fewest stages, but at least two. There are none if `length` has a prime factor above 7. */
hg_radices hg_choose_radices(int length);

/* With no stages, this is the mode itself. */
int hg_place_of_mode(hg_radices radices, int mode);

/* `*roots` gets exp(-2 pi i k / length) for all k, in device memory. */
hg_status hg_upload_roots(hg_pool *pool, int length, hg_precision precision, const void **roots);

/* The name of a kernel that is compiled for each device and precision. */
#define HG_KERNEL_NAME(name, device, bits) HG_JOINED_KERNEL_NAME(name, device, bits)
#define HG_JOINED_KERNEL_NAME(name, device, bits) name##_##device##_##bits

HG_END_C

#endif
