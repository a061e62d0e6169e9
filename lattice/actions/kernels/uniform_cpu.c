#include "lattice/actions/kernels/uniform_site.h"
