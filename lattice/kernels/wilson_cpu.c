#include "lattice/kernels/wilson_site.h"
