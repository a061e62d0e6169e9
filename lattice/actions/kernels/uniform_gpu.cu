/* Packed 16-bit arithmetic, as in wilson_gpu.cu. */
#define HG_HALF_ARITHMETIC
#include "lattice/actions/kernels/uniform_site.h"
