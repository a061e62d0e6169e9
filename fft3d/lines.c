#include "fft3d/lines.h"

#include <stdlib.h>

bool hg_lines_suit(const hg_block *block, bool is_real) {
    const int64_t points = block->extents[3];
    const int64_t length = is_real ? points / 2 : points;
    return !(is_real && points % 2) && length >= HG_SHORTEST_LINE && length <= HG_LONGEST_LINE &&
           hg_choose_radices((int)length).count > 0 && hg_block_volume(block) / points <= INT32_MAX;
}

static int by_modes(const void *a, const void *b) {
    return ((const hg_line_target *)a)->end - ((const hg_line_target *)b)->end;
}

hg_status hg_line_pass_load(hg_pool *pool, const hg_array *from, const hg_block *part,
                            const hg_block *pieces, const hg_copy_job *jobs, int count,
                            hg_line_pass *pass) {
    if (hg_block_volume(part) == 0)
        return HG_OK;
    const int points = (int)part->extents[3];
    const int64_t real_bytes = (int64_t)hg_real_bytes(pass->precision);
    pass->is_real = from->element_bytes == real_bytes;
    pass->length = pass->is_real ? points / 2 : points;
    pass->radices = hg_choose_radices(pass->length);
    pass->lines = (uint32_t)(hg_block_volume(part) / points);
    pass->from_offset = hg_array_offset(from, part);
    for (int dim = 0; dim < 3; dim++) {
        pass->extents[dim] = (uint32_t)part->extents[dim];
        pass->from_strides[dim] = from->strides[dim];
    }

    hg_line_target targets[HG_LONGEST_LINE + 1];
    for (int i = 0; i < count; i++) {
        const hg_copy_job *job = &jobs[i];
        const int64_t first = pieces[i].origin[3];
        targets[i] = (hg_line_target){job->to,
                                      (int64_t)job->to_offset - first * 2 * real_bytes,
                                      {job->to_strides[0], job->to_strides[1], job->to_strides[2]},
                                      (int)(first + pieces[i].extents[3])};
    }
    qsort(targets, (size_t)count, sizeof *targets, by_modes);
    HG_TRY(hg_pool_upload(pool, targets, (size_t)count * sizeof *targets, (void *)&pass->targets));
    return hg_upload_roots(pool, points, pass->precision, &pass->roots);
}

hg_status hg_line_pass_run(hg_context *context, const hg_line_pass *pass, const void *from,
                           void *to, hg_stream stream) {
    if (pass->length == 0)
        return HG_OK;
    const bool is_double = pass->precision == HG_DOUBLE;
    hg_line_kernel *kernel =
        HG_DISPATCH(context, is_double ? hg_stockham_cpu_64 : hg_stockham_cpu_32,
                    is_double ? hg_stockham_gpu_64 : hg_stockham_gpu_32);
    return kernel(context, pass, from, to, stream);
}
