#include "fft3d/kernels/stockham.h"

hg_status HG_KERNEL_NAME(hg_stockham, cpu, HG_BITS)(hg_context *context, const hg_line_pass *pass,
                                                    const void *from, void *to, hg_stream stream) {
    (void)context;
    (void)stream;
#pragma omp parallel for schedule(static)
    for (uint32_t line = 0; line < pass->lines; line++) {
        number tiles[3 * HG_LONGEST_LINE];
        transform_line(pass, line, from, to, (line_share){tiles, 0, 1});
    }
    return HG_OK;
}
