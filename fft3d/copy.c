#include "fft3d/copy.h"

#include <string.h>

/* Long rows are cut, so that threads can share them. */
enum { SEGMENT_ELEMENTS = 16384 };

hg_copy_job hg_copy_job_between(const hg_array *from, const hg_array *to, const hg_block *part) {
    hg_copy_job job = {.from_offset = hg_array_offset(from, part),
                       .to_offset = hg_array_offset(to, part),
                       .row = part->extents[3]};
    for (int dim = 2; dim >= 0; dim--) {
        const bool continues_row = from->strides[dim] == job.row && to->strides[dim] == job.row;
        job.counts[dim] = continues_row ? 1 : part->extents[dim];
        job.row *= continues_row ? part->extents[dim] : 1;
        job.from_strides[dim] = from->strides[dim];
        job.to_strides[dim] = to->strides[dim];
    }
    return job;
}

static int64_t rows_of(const hg_copy_job *job) {
    return job->counts[0] * job->counts[1] * job->counts[2];
}

hg_status hg_copy_batch_load(hg_pool *pool, const hg_copy_job *jobs, int count,
                             hg_copy_batch *batch) {
    batch->count = count;
    batch->largest = 0;
    for (int i = 0; i < count; i++)
        batch->largest = HG_MAX(batch->largest, rows_of(&jobs[i]) * jobs[i].row);
    if (count == 0)
        return HG_OK;
    return hg_pool_upload(pool, jobs, (size_t)count * sizeof *jobs, (void *)&batch->jobs);
}

static void copy_reals(const hg_copy_batch *batch, const void *from, void *to, int64_t count) {
    if (batch->scale == 1) {
        memcpy(to, from, (size_t)count * hg_real_bytes(batch->precision));
    } else if (batch->precision == HG_DOUBLE) {
        const double scale = batch->scale;
        for (int64_t i = 0; i < count; i++)
            ((double *)to)[i] = scale * ((const double *)from)[i];
    } else {
        const float scale = (float)batch->scale;
        for (int64_t i = 0; i < count; i++)
            ((float *)to)[i] = scale * ((const float *)from)[i];
    }
}

static void copy_job(const hg_copy_batch *batch, const hg_copy_job *job, const char *from,
                     char *to) {
    const int64_t reals = batch->is_real ? 1 : 2;
    const int64_t element_bytes = reals * (int64_t)hg_real_bytes(batch->precision);
    const int64_t segments = HG_CEIL_DIV(job->row, SEGMENT_ELEMENTS);
    const int64_t rows = rows_of(job);
#pragma omp parallel for collapse(2) schedule(static) if (rows * job->row > SEGMENT_ELEMENTS)
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t segment = 0; segment < segments; segment++) {
            const int64_t start = segment * SEGMENT_ELEMENTS;
            copy_reals(batch,
                       from +
                           (hg_copy_row_start(job, job->from_strides, row) + start) * element_bytes,
                       to + (hg_copy_row_start(job, job->to_strides, row) + start) * element_bytes,
                       reals * HG_MIN(job->row - start, SEGMENT_ELEMENTS));
        }
    }
}

static hg_status copy_on_cpu(const hg_copy_batch *batch, const char *from, char *to) {
    for (int i = 0; i < batch->count; i++) {
        const hg_copy_job *job = &batch->jobs[i];
        copy_job(batch, job, (job->from ? job->from : from) + job->from_offset,
                 (job->to ? job->to : to) + job->to_offset);
    }
    return HG_OK;
}

hg_status hg_copy_batch_run(hg_context *context, const hg_copy_batch *batch, const void *from,
                            void *to, hg_stream stream) {
    (void)stream;
    if (batch->count == 0)
        return HG_OK;
    return HG_DISPATCH(context, copy_on_cpu(batch, from, to),
                       hg_copy_batch_launch(context, batch, from, to, stream));
}
