#include "lattice/kernels/contract_site.h"
