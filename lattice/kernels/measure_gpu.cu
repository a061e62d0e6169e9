#include "lattice/kernels/contract_site.h"
#include "lattice/kernels/sequential_site.h"
#include "lattice/kernels/source_site.h"
