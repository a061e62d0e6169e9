#include "fft3d/columns.h"

#include <math.h>

/* Shorter rows would waste most of each sector of memory that a warp touches. */
enum { SHORTEST_ROW = 4 };

bool hg_columns_suit(const hg_context *context, const hg_block *block, int dim) {
    const int64_t length = block->extents[dim];
    return context->device.is_gpu && length >= HG_SHORTEST_COLUMN && length <= HG_LONGEST_COLUMN &&
           (length & (length - 1)) == 0 && block->extents[3] >= SHORTEST_ROW &&
           hg_block_volume(block) / length <= INT32_MAX;
}

static hg_status load_roots(hg_pool *pool, hg_column_pass *pass) {
    union {
        hg_complex doubles[HG_LONGEST_COLUMN];
        hg_complex_float floats[HG_LONGEST_COLUMN];
    } roots;
    for (int k = 0; k < pass->length; k++) {
        const long double angle = -2 * M_PIl * k / pass->length;
        if (pass->precision == HG_DOUBLE)
            roots.doubles[k] = (hg_complex){(double)cosl(angle), (double)sinl(angle)};
        else
            roots.floats[k] = (hg_complex_float){(float)cosl(angle), (float)sinl(angle)};
    }
    return hg_pool_upload(pool, &roots, (size_t)pass->length * 2 * hg_real_bytes(pass->precision),
                          (void *)&pass->roots);
}

hg_status hg_column_pass_load(hg_pool *pool, const hg_array *from, const hg_block *part, int dim,
                              const hg_block *pieces, const hg_copy_job *jobs, int count,
                              hg_column_pass *pass) {
    if (hg_block_volume(part) == 0)
        return HG_OK;
    const int inner = dim == 1 ? 2 : 1;
    pass->length = (int)part->extents[dim];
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
            targets[pieces[i].origin[dim] + k] =
                (hg_column_target){job->to,
                                   job->to_offset + (size_t)k * step,
                                   {job->to_strides[0], job->to_strides[inner]}};
    }
    HG_TRY(hg_pool_upload(pool, targets, (size_t)pass->length * sizeof *targets,
                          (void *)&pass->targets));
    return load_roots(pool, pass);
}

hg_status hg_column_pass_run(hg_context *context, const hg_column_pass *pass, const void *from,
                             void *to, hg_stream stream) {
    (void)from;
    (void)to;
    (void)stream;
    if (pass->length == 0)
        return HG_OK;
    return HG_DISPATCH(context, hg_fail(context, HG_SYSTEM, "a column pass needs a GPU"),
                       hg_column_pass_launch(context, pass, from, to, stream));
}
