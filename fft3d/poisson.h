/* Solves (-laplacian + mass^2) u = f on a periodic box, spectrally, with k = 2 pi n / side. */
#ifndef HG_FFT3D_POISSON_H
#define HG_FFT3D_POISSON_H

#include "fft3d/fft3d.h"

typedef struct {
    double sides[3]; /* slowest axis first */
    double mass;     /* with 0, the mean of f is left out, and u has mean zero */
} hg_poisson_equation;

/* Collective. Replaces f by u in `field`, and sets `*mean` to the mean of f on every rank. The plan
 * must go both ways, with a batch of 1. `field` and `work` are device memory of
 * hg_fft3d_buffer_bytes; a complex plan allows them to be the same. */
hg_status hg_poisson_solve(hg_fft3d *plan, const hg_poisson_equation *equation, void *field,
                           void *work, hg_complex *mean);

#endif
