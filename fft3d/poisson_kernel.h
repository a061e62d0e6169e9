/* The division of a spectrum by k^2 + mass^2, for both devices; private to fft3d/. */
#ifndef HG_FFT3D_POISSON_KERNEL_H
#define HG_FFT3D_POISSON_KERNEL_H

#include "core/context.h"

HG_BEGIN_C

typedef struct {
    int64_t shape[3];
    int64_t origin[3], extents[3], strides[3];
    double unit[3]; /* 2 pi / side */
    double mass2;
    hg_precision precision;
    void *spectrum;
} hg_poisson_division;

HG_INLINE double hg_wave_number2(const hg_poisson_division *d, int axis, int64_t local) {
    const int64_t index = d->origin[axis] + local;
    const double k = d->unit[axis] * (double)HG_MIN(index, d->shape[axis] - index);
    return k * k;
}

/* Divides points `first`, `first + step`, ... of one row. */
HG_SITE void hg_poisson_divide_row(const hg_poisson_division *d, int64_t row, int64_t first,
                                   int64_t step) {
    const int64_t i0 = row / d->extents[1];
    const int64_t i1 = row - i0 * d->extents[1];
    const double across = d->mass2 + hg_wave_number2(d, 0, i0) + hg_wave_number2(d, 1, i1);
    const int64_t start = i0 * d->strides[0] + i1 * d->strides[1];
    for (int64_t i2 = first; i2 < d->extents[2]; i2 += step) {
        const double eigenvalue = across + hg_wave_number2(d, 2, i2);
        const double factor = eigenvalue > 0 ? 1 / eigenvalue : 0;
        if (d->precision == HG_DOUBLE) {
            hg_complex *value = (hg_complex *)d->spectrum + start + i2;
            value->re *= factor;
            value->im *= factor;
        } else {
            hg_complex_float *value = (hg_complex_float *)d->spectrum + start + i2;
            value->re = (float)(factor * value->re);
            value->im = (float)(factor * value->im);
        }
    }
}

hg_status hg_poisson_divide_on_gpu(hg_context *context, const hg_poisson_division *division);

HG_END_C

#endif
