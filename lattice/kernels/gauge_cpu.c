#include "lattice/kernels/clover_site.h"
#include "lattice/kernels/contract_site.h"
#include "lattice/kernels/fixing_site.h"
#include "lattice/kernels/heatbath_site.h"
