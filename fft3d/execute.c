/* The pipeline. Transforms and unpacking run on the context's stream, packing on a second one, and
 * the channel copies and sends behind that. */
#include "fft3d/plan.h"

#include "core/timers.h"

typedef struct {
    hg_fft3d *plan;
    hg_context *context;
    const hg_wall_series *series;
    char *buffers[4]; /* by hg_buffer */
} execution;

static hg_status move(const execution *e, const hg_move *what) {
    return hg_copy_batch_run(e->context, &what->jobs, e->buffers[what->from], e->buffers[what->to],
                             e->context->device.stream);
}

/* Sets `*result` to the array that then holds the chunk. */
static hg_status transform(const execution *e, const hg_step *step, const hg_chunk *chunk,
                           const char **result) {
    char *to = e->buffers[step->to];
    *result = e->buffers[step->from];
    if (chunk->folded.after.rows > 0) {
        HG_TRY(hg_run_folded_chunk(e->plan, &chunk->folded, e->series, *result, to));
        *result = to;
    }
    if (chunk->transform) {
        HG_TRY(e->plan->library.run(chunk->transform, *result + chunk->from_offset,
                                    to + chunk->to_offset, e->plan->work));
        *result = to;
    }
    if (chunk->lines.length > 0 && step->fused_dim != HG_DIMS - 1) {
        HG_TRY(hg_line_pass_run(e->context, &chunk->lines, *result, to, e->context->device.stream));
        *result = to;
    }
    for (int i = 0; i < HG_COUNT_OF(chunk->columns) && chunk->columns[i].length > 0; i++) {
        HG_TRY(hg_column_pass_run(e->context, &chunk->columns[i], *result, to,
                                  e->context->device.stream));
        *result = to;
    }
    return HG_OK;
}

static hg_status pack(const execution *e, const hg_step *step, const hg_chunk *chunk,
                      const char *from) {
    char *to = hg_channel_send_buffer(e->plan->channel);
    if (step->fused_dim == HG_DIMS - 1)
        return hg_line_pass_run(e->context, &chunk->lines, from, to, e->plan->packing);
    return step->fused_dim
               ? hg_column_pass_run(e->context, &chunk->fused, from, to, e->plan->packing)
               : hg_copy_batch_run(e->context, &chunk->pack, from, to, e->plan->packing);
}

static hg_status send_chunks(const execution *e, const hg_step *step) {
    hg_fft3d *plan = e->plan;
    for (int i = 0; i < step->chunk_count; i++) {
        const char *result = NULL;
        HG_TRY(transform(e, step, &step->chunks[i], &result));
        HG_TRY(hg_event_record(e->context, plan->transformed, e->context->device.stream));
        HG_TRY(hg_stream_wait(e->context, plan->packing, plan->transformed));
        if (i == 0)
            HG_TRY(hg_channel_await_peers(plan->channel));
        HG_TRY(pack(e, step, &step->chunks[i], result));
        HG_TRY(hg_channel_send_next(plan->channel, plan->packing));
    }
    /* Unpacking overwrites what packing reads. */
    HG_TRY(hg_event_record(e->context, plan->packed, plan->packing));
    return hg_channel_await_event(plan->channel, plan->packed);
}

static hg_status receive_chunks(const execution *e, const hg_step *step) {
    hg_fft3d *plan = e->plan;
    for (int i = 0; i < step->chunk_count; i++) {
        const double start = hg_now();
        HG_TRY(hg_channel_receive(plan->channel, step->first_group + i));
        plan->traffic.seconds_waiting += hg_now() - start;
        HG_TRY(hg_copy_batch_run(e->context, &step->chunks[i].unpack, e->buffers[HG_IN_RECEIVED],
                                 e->buffers[HG_IN_OUTPUT], e->context->device.stream));
    }
    const double start = hg_now();
    HG_TRY(hg_channel_finish(plan->channel));
    plan->traffic.seconds_waiting += hg_now() - start;
    plan->traffic.bytes_sent += step->bytes_sent;
    plan->traffic.messages += step->messages;
    return HG_OK;
}

static hg_status run_step(const execution *e, const hg_step *step) {
    HG_TRY(move(e, &step->before));
    const char *result = NULL;
    if (!step->exchanges)
        return transform(e, step, &step->chunks[0], &result);
    HG_TRY(hg_channel_start(e->plan->channel, step->first_group, step->chunk_count));
    HG_TRY(send_chunks(e, step));
    return receive_chunks(e, step);
}

hg_status hg_run_transform(hg_fft3d *plan, bool backward, const hg_wall_series *series,
                           const void *input, void *output) {
    const hg_program *program = &plan->programs[backward];
    hg_context *context = plan->comm->context;
    if (program->count == 0)
        return hg_fail(context, HG_BAD_INPUT, "this FFT was not planned for %s transforms",
                       program->backward ? "backward" : "forward");
    if (plan->route.problem.is_real && input == output && plan->buffer_bytes > 0)
        return hg_fail(context, HG_BAD_INPUT, "a real FFT needs separate input and output arrays");
    if (hg_only_counts(context))
        return HG_OK;
    char *received = hg_channel_receive_buffer(plan->channel);
    char *second_half = plan->second_half ? received + plan->second_half : NULL;
    const execution e = {plan, context, series, {(char *)input, output, received, second_half}};
    for (int i = 0; i < program->count; i++)
        HG_TRY(run_step(&e, &program->steps[i]));
    return move(&e, &program->after);
}

hg_status hg_fft3d_forward(hg_fft3d *plan, const void *input, void *output) {
    const hg_wall_series series = hg_series_of(&plan->route.problem);
    return hg_run_transform(plan, false, &series, input, output);
}

hg_status hg_fft3d_backward(hg_fft3d *plan, const void *input, void *output) {
    const hg_wall_series series = hg_series_of(&plan->route.problem);
    return hg_run_transform(plan, true, &series, input, output);
}
