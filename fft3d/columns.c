#include "fft3d/columns.h"

/* Shorter rows would waste most of each sector of memory that a warp touches. */
enum { SHORTEST_ROW = 4 };

bool hg_columns_suit(const hg_block *block, int dim) {
    const int64_t length = block->extents[dim];
    return length >= HG_SHORTEST_COLUMN && length <= HG_LONGEST_COLUMN &&
           hg_choose_radices((int)length).count > 0 && block->extents[3] >= SHORTEST_ROW &&
           hg_block_volume(block) / length <= INT32_MAX;
}

hg_status hg_column_pass_load(hg_pool *pool, const hg_array *from, const hg_block *part, int dim,
                              const hg_block *pieces, const hg_copy_job *jobs, int count,
                              hg_column_pass *pass) {
    if (hg_block_volume(part) == 0)
        return HG_OK;
    const int inner = dim == 1 ? 2 : 1;
    pass->length = (int)part->extents[dim];
    if (!pool->context->device.is_gpu || !hg_is_power_of_two(pass->length))
        pass->radices = hg_choose_radices(pass->length);
    pass->columns = (uint32_t)(hg_block_volume(part) / pass->length);
    pass->row = (uint32_t)part->extents[3];
    pass->inner_count = (uint32_t)part->extents[inner];
    pass->from_offset = hg_array_offset(from, part);
    pass->axis_stride = from->strides[dim];
    pass->from_strides[0] = from->strides[0];
    pass->from_strides[1] = from->strides[inner];

    hg_column_target targets[HG_LONGEST_COLUMN];
    for (int i = 0; i < count; i++) {
        const hg_copy_job *job = &jobs[i];
        const size_t step = (size_t)job->to_strides[dim] * (size_t)from->element_bytes;
        for (int64_t k = 0; k < pieces[i].extents[dim]; k++)
            targets[hg_place_of_mode(pass->radices, (int)(pieces[i].origin[dim] + k))] =
                (hg_column_target){job->to,
                                   job->to_offset + (size_t)k * step,
                                   {job->to_strides[0], job->to_strides[inner]}};
    }
    HG_TRY(hg_pool_upload(pool, targets, (size_t)pass->length * sizeof *targets,
                          (void *)&pass->targets));
    return hg_upload_roots(pool, pass->length, pass->precision, &pass->roots);
}

hg_status hg_column_pass_run(hg_context *context, const hg_column_pass *pass, const void *from,
                             void *to, hg_stream stream) {
    if (pass->length == 0)
        return HG_OK;
    const bool is_double = pass->precision == HG_DOUBLE;
    hg_column_kernel *kernel =
        HG_DISPATCH(context, is_double ? hg_mixed_radix_cpu_64 : hg_mixed_radix_cpu_32,
                    pass->radices.count == 0 ? hg_power_of_two_gpu
                    : is_double              ? hg_mixed_radix_gpu_64
                                             : hg_mixed_radix_gpu_32);
    return kernel(context, pass, from, to, stream);
}
