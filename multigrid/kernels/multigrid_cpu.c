#include "multigrid/kernels/aggregates_site.h"
#include "multigrid/kernels/coarse_site.h"
#include "multigrid/kernels/gcr_site.h"
#include "multigrid/kernels/transfer_site.h"

HG_SITE void stencil_quad(const hg_stencil_args *a, int64_t item, int column, int width) {
    const int64_t site = a->first_site + item / (a->order / 4);
    const int row_quad = (int)(item % (a->order / 4));
    if (stencil_skips(a, site))
        return;
    cx value[4];
    stencil_rows(a, site, row_quad, 0, 1, 0, 1, column, width, value);
    stencil_store(a, site, row_quad, column, width, value);
}
static HG_KERNEL(stencil_quads, hg_stencil_args, stencil_quad)

HG_LAUNCHER(hg_stencil_cpu_32, hg_stencil_args) {
    return stencil_quads_cpu_32(context, args, items * (args->order / 4), width);
}
