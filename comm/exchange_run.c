/* One round of an exchange, in whichever of three orders suits its messages. */
#include "comm/exchange_private.h"

#include "core/timers.h"

/* Below these sizes a second stream and a second kernel cost more than the overlap gains, by timing
 * on an H200. A graph spares the host their launches. */
static const double LEAST_OVERLAPPED_BYTES = 4e6;
static const double LEAST_OVERLAPPED_BYTES_IN_GRAPH = 1e6;

typedef struct {
    hg_exchange *x;
    const hg_exchange_steps *steps;
    hg_context *context;
} exchange_round;

/* Epochs are kept one higher, so that 0 means never. */
static hg_status shake_hands(const exchange_round *r, const int *peers, int count) {
    hg_transport *t = r->x->transport;
    for (int i = 0; i < count; i++)
        t->shook_hands_in[peers[i]] = hg_message_epoch(r->context) + 1;
    return count > 0 ? t->near->handshake(t, peers, count, "halo_wait") : HG_OK;
}

/* Within an epoch, the handshake of the round before this one shows that a peer has read the buffer
 * whose turn it is. A graph cannot know which turn came before it, nor the code after it which came
 * last. So each epoch begins with a handshake, which shows that all buffers have been read. */
static hg_status await_free_buffers(const exchange_round *r) {
    hg_exchange *x = r->x;
    int count = 0;
    for (int i = 0; i < x->near_count; i++)
        if (x->transport->shook_hands_in[x->near_peers[i]] != hg_message_epoch(r->context) + 1)
            x->chosen_peers[count++] = x->near_peers[i];
    return shake_hands(r, x->chosen_peers, count);
}

static hg_status pack(const exchange_round *r) {
    HG_TRY(await_free_buffers(r));
    return r->steps->pack(r->steps->job, r->x->targets[r->x->turn]);
}

static hg_status compute(const exchange_round *r, hg_exchange_part part) {
    const hg_exchange *x = r->x;
    const char *received =
        hg_channel_receive_buffer(x->channel) + (size_t)x->turn * x->buffer_bytes;
    return r->steps->compute(r->steps->job, part, part == HG_INNER_PART ? NULL : received);
}

static hg_status queue_far_messages(const exchange_round *r) {
    hg_channel *channel = r->x->channel;
    return channel->far->queue(channel, r->x->turn, r->context->device.stream);
}

static hg_status run_in_line(const exchange_round *r) {
    HG_TRY(pack(r));
    HG_TRY(shake_hands(r, r->x->near_peers, r->x->near_count));
    if (r->x->has_far_messages)
        HG_TIMED(r->context, "halo_wait", queue_far_messages(r));
    return compute(r, HG_BOTH_PARTS);
}

static hg_status run_side_branch(const exchange_round *r) {
    HG_TRY(pack(r));
    HG_TRY(shake_hands(r, r->x->near_peers, r->x->near_count));
    return r->x->has_far_messages ? queue_far_messages(r) : compute(r, HG_OUTER_PART);
}

/* The inner part runs beside everything else. Only where messages cross a network does the outer
 * part come after it, so that the time spent waiting for them shows. */
static hg_status run_on_two_streams(const exchange_round *r) {
    const hg_transport *t = r->x->transport;
    hg_context *context = r->context;
    hg_stream usual = context->device.stream;
    HG_TRY(hg_event_record(context, t->forked, usual));
    HG_TRY(hg_stream_wait(context, t->side, t->forked));
    context->device.stream = t->side;
    const hg_status status = run_side_branch(r);
    context->device.stream = usual;
    HG_TRY(status);
    HG_TRY(hg_event_record(context, t->joined, t->side));
    HG_TRY(compute(r, HG_INNER_PART));
    if (!r->x->has_far_messages)
        return hg_stream_wait(context, usual, t->joined);
    HG_TIMED(context, "halo_wait", hg_stream_wait(context, usual, t->joined));
    return compute(r, HG_OUTER_PART);
}

static hg_status run_from_host(const exchange_round *r) {
    hg_exchange *x = r->x;
    if (r->context->device.is_capturing)
        return hg_fail(r->context, HG_SYSTEM, "a graph cannot hold the messages of transport %s",
                       hg_transport_name(x->channel->far->kind));
    HG_TRY(pack(r));
    HG_TRY(hg_channel_start(x->channel, x->turn, 1));
    HG_TRY(hg_channel_send_next(x->channel, r->context->device.stream));
    if (r->steps->has_inner_part)
        HG_TRY(compute(r, HG_INNER_PART));
    HG_TRY(shake_hands(r, x->near_peers, x->near_count));
    HG_TRY(hg_channel_receive(x->channel, x->turn));
    HG_TRY(hg_channel_finish(x->channel));
    HG_TRY(hg_timer_add(r->context, "halo_wait", 1, hg_channel_idle_seconds(x->channel)));
    return compute(r, r->steps->has_inner_part ? HG_OUTER_PART : HG_BOTH_PARTS);
}

hg_status hg_exchange_run(hg_exchange *x, const hg_exchange_steps *steps) {
    const exchange_round r = {x, steps, x->comm->context};
    if (hg_only_counts(r.context))
        return HG_OK;
    x->turn = (x->turn + 1) % x->turns;
    if (x->has_far_messages && !x->channel->far->queue)
        return run_from_host(&r);
    const hg_device *device = &r.context->device;
    const double least =
        device->is_capturing ? LEAST_OVERLAPPED_BYTES_IN_GRAPH : LEAST_OVERLAPPED_BYTES;
    const bool overlaps = steps->has_inner_part && device->is_gpu && !x->comm->shares_gpus &&
                          (x->has_far_messages || x->sent.bytes >= least);
    return overlaps ? run_on_two_streams(&r) : run_in_line(&r);
}
