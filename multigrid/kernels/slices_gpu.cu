#include "multigrid/kernels/slices_site.h"
