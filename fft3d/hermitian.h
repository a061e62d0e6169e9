/* cuFFT's result is undefined for a half spectrum that no real field has. This removes the part
 * that FFTW and numpy ignore; private to fft3d/. */
#ifndef HG_FFT3D_HERMITIAN_H
#define HG_FFT3D_HERMITIAN_H

#include "fft3d/local.h"

HG_BEGIN_C

/* Queues, for each of the shape's half spectra, X(k) <- (X(k) + conj X(-k)) / 2 in the planes that
 * hold both k and -k. */
hg_status hg_make_hermitian(hg_context *context, const hg_local_shape *shape, void *spectra);

HG_END_C

#endif
