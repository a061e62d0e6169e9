/* The pipeline. Transforms and unpacking run on the context's stream, packing on a second one, and
 * the channel copies and sends behind that. Inside a node, the packing delivers the data, and the
 * streams signal each other. */
#include "fft3d/plan.h"

#include "core/timers.h"

static const char WAIT_TIMER[] = "wait";

typedef struct {
    hg_fft3d *plan;
    hg_context *context;
    const hg_wall_series *series;
    char *buffers[4];       /* by hg_buffer */
    double seconds_waiting; /* of the host */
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
                      const char *from, hg_stream stream) {
    char *to = hg_channel_send_buffer(e->plan->channel);
    if (stream != e->context->device.stream) {
        HG_TRY(hg_event_record(e->context, e->plan->transformed, e->context->device.stream));
        HG_TRY(hg_stream_wait(e->context, stream, e->plan->transformed));
    }
    if (step->fused_dim == HG_DIMS - 1)
        return hg_line_pass_run(e->context, &chunk->lines, from, to, stream);
    return step->fused_dim ? hg_column_pass_run(e->context, &chunk->fused, from, to, stream)
                           : hg_copy_batch_run(e->context, &chunk->pack, from, to, stream);
}

static hg_status unpack(const execution *e, const hg_chunk *chunk) {
    return hg_copy_batch_run(e->context, &chunk->unpack, e->buffers[HG_IN_RECEIVED],
                             e->buffers[HG_IN_OUTPUT], e->context->device.stream);
}

static hg_status send_chunks(const execution *e, const hg_step *step) {
    hg_fft3d *plan = e->plan;
    HG_TRY(hg_channel_start(plan->channel, step->first_group, step->chunk_count));
    for (int i = 0; i < step->chunk_count; i++) {
        const char *result = NULL;
        HG_TRY(transform(e, step, &step->chunks[i], &result));
        if (i == 0)
            HG_TRY(hg_channel_await_peers(plan->channel));
        HG_TRY(pack(e, step, &step->chunks[i], result, plan->packing));
        HG_TRY(hg_channel_send_next(plan->channel, plan->packing));
    }
    /* Unpacking overwrites what packing reads. */
    HG_TRY(hg_event_record(e->context, plan->packed, plan->packing));
    return hg_channel_await_event(plan->channel, plan->packed);
}

static hg_status receive_chunks(execution *e, const hg_step *step) {
    hg_channel *channel = e->plan->channel;
    for (int i = 0; i < step->chunk_count; i++) {
        const double start = hg_now();
        HG_TRY(hg_channel_receive(channel, step->first_group + i));
        e->seconds_waiting += hg_now() - start;
        HG_TRY(unpack(e, &step->chunks[i]));
    }
    const double start = hg_now();
    HG_TRY(hg_channel_finish(channel));
    e->seconds_waiting += hg_now() - start;
    return HG_OK;
}

static hg_status exchange_in_node(const execution *e, const hg_step *step, bool is_first) {
    hg_fft3d *plan = e->plan;
    hg_stream usual = e->context->device.stream;
    /* On a shared GPU, a wait between two streams can hold the others up for a whole time slice. */
    hg_stream packing = step->chunk_count > 1 && !plan->comm->shares_gpus ? plan->packing : usual;
    HG_TRY((is_first ? hg_channel_meet_early : hg_channel_meet)(plan->channel, step->awaited,
                                                                WAIT_TIMER));
    for (int i = 0; i < step->chunk_count; i++) {
        const char *result = NULL;
        HG_TRY(transform(e, step, &step->chunks[i], &result));
        HG_TRY(pack(e, step, &step->chunks[i], result, packing));
    }
    if (packing != usual) {
        HG_TRY(hg_event_record(e->context, plan->packed, packing));
        HG_TRY(hg_stream_wait(e->context, usual, plan->packed));
    }
    HG_TRY(hg_channel_meet(plan->channel, step->peers, WAIT_TIMER));
    for (int i = 0; i < step->chunk_count; i++)
        HG_TRY(unpack(e, &step->chunks[i]));
    return HG_OK;
}

static hg_status run_step(execution *e, const hg_step *step, bool is_first) {
    HG_TRY(move(e, &step->before));
    const char *result = NULL;
    if (!step->exchanges)
        return transform(e, step, &step->chunks[0], &result);
    e->plan->traffic.bytes_sent += step->bytes_sent;
    e->plan->traffic.messages += step->messages;
    if (hg_channel_is_near(e->plan->channel))
        return exchange_in_node(e, step, is_first);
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
    execution e = {plan, context, series, {(char *)input, output, received, second_half}, 0};
    for (int i = 0; i < program->count; i++)
        HG_TRY(run_step(&e, &program->steps[i], i == 0));
    HG_TRY(hg_timer_add(context, WAIT_TIMER, 1, e.seconds_waiting));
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
