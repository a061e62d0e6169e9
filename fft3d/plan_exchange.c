/* Works out the packing, the messages and the unpacking between two stations. */
#include "fft3d/plan.h"

typedef struct {
    hg_fft3d *plan;
    hg_step *step;
    const hg_array *source;
    int next_station;
    hg_side leaves, enters; /* the sides of the two stations that face the exchange */
    hg_array target;
    bool lands_in_place;
    size_t half; /* where this exchange's part of each receive buffer begins */
    int *peers;  /* in order of posting */
    /* Where the next piece goes: from each rank in this rank's receive buffer, and from this rank
     * in each rank's. */
    uint64_t *own_offsets, *peer_offsets;
    size_t packed_bytes;
    hg_copy_job *jobs;
    hg_block *pieces; /* what each job packs */
    bool backward;
} exchange;

static exchange exchange_after(hg_fft3d *plan, hg_step *step, bool backward) {
    return (exchange){.plan = plan,
                      .step = step,
                      .backward = backward,
                      .next_station = step->station + (backward ? -1 : 1),
                      .leaves = backward ? HG_FIELD_SIDE : HG_SPECTRUM_SIDE,
                      .enters = backward ? HG_SPECTRUM_SIDE : HG_FIELD_SIDE};
}

static hg_array target_of(const exchange *x, int rank) {
    return hg_route_array(&x->plan->route, x->next_station, x->enters, rank, true);
}

/* What `sender` has for `receiver` in one chunk. */
static hg_block piece(const exchange *x, int sender, int receiver, int chunk, int chunks) {
    const hg_route *route = &x->plan->route;
    const hg_array held = hg_route_array(route, x->step->station, x->leaves, sender, false);
    const hg_block part =
        hg_station_chunk(&route->stations[x->step->station], &held.block, chunk, chunks);
    const hg_array wanted = target_of(x, receiver);
    return hg_block_intersection(&part, &wanted.block);
}

bool hg_exchange_cuts_only(hg_fft3d *plan, hg_step *step, bool backward, int dim) {
    const exchange x = exchange_after(plan, step, backward);
    const int rank = plan->comm->rank;
    const hg_block held = hg_route_array(&plan->route, step->station, x.leaves, rank, false).block;
    for (int peer = 0; peer < plan->comm->size; peer++) {
        const hg_block part = piece(&x, rank, peer, 0, 1);
        for (int other = 0; other < HG_DIMS && hg_block_volume(&part) > 0; other++)
            if (other != dim && part.extents[other] != held.extents[other])
                return false;
    }
    return true;
}

/* A piece as it travels: dense, in the order of its destination. */
static hg_array as_message(const exchange *x, const hg_block *part) {
    return hg_array_of(part, x->plan->route.stations[x->next_station].order, part->extents[3],
                       x->target.element_bytes);
}

static bool can_land_in_place(const exchange *x) {
    const hg_comm *comm = x->plan->comm;
    for (int sender = 0; sender < comm->size; sender++) {
        if (hg_channel_peer_buffer(x->plan->channel, sender))
            continue;
        for (int chunk = 0; chunk < x->step->chunk_count; chunk++) {
            const hg_block part = piece(x, sender, comm->rank, chunk, x->step->chunk_count);
            if (hg_block_volume(&part) > 0 && !hg_array_is_run(&x->target, &part))
                return false;
        }
    }
    return true;
}

static int next_peer(const hg_fft3d *plan, int *distance, bool on_node) {
    const hg_comm *comm = plan->comm;
    while (++*distance <= comm->size) {
        const int rank = (comm->rank + *distance) % comm->size;
        if (plan->choices.peer_order == HG_FFT_RING ||
            hg_transport_shares_node(plan->transport, rank) == on_node)
            return rank;
    }
    return -1;
}

static void order_peers(const hg_fft3d *plan, int *peers) {
    int distances[2] = {0, 0};
    for (int i = 0; i < plan->comm->size; i++) {
        const bool on_node = plan->choices.peer_order == HG_FFT_INTERLEAVED && i % 2 == 1;
        peers[i] = next_peer(plan, &distances[on_node], on_node);
        if (peers[i] < 0)
            peers[i] = next_peer(plan, &distances[!on_node], !on_node);
    }
}

static hg_status load_jobs(const exchange *x, int count, double scale, hg_copy_batch *batch) {
    const hg_route *route = &x->plan->route;
    batch->precision = route->problem.precision;
    batch->is_real = hg_route_holds_reals(route, x->step->station, x->leaves);
    batch->scale = scale;
    return hg_copy_batch_load(&x->plan->pool, x->jobs, count, batch);
}

static hg_status load_packing(const exchange *x, int chunk, int count, double scale) {
    hg_step *step = x->step;
    if (step->fused_dim == 0)
        return load_jobs(x, count, scale, &step->chunks[chunk].pack);
    const hg_route *route = &x->plan->route;
    const hg_block part = hg_station_chunk(&route->stations[step->station], &x->source->block,
                                           chunk, step->chunk_count);
    if (step->fused_dim == HG_DIMS - 1) {
        const hg_block points = hg_station_chunk(&route->stations[step->station],
                                                 &step->entering.block, chunk, step->chunk_count);
        hg_line_pass *lines = &step->chunks[chunk].lines;
        *lines = (hg_line_pass){
            .precision = route->problem.precision, .backward = x->backward, .scale = scale};
        return hg_line_pass_load(&x->plan->pool, &step->entering, &points, x->pieces, x->jobs,
                                 count, lines);
    }
    hg_column_pass *pass = &step->chunks[chunk].fused;
    *pass = (hg_column_pass){
        .precision = route->problem.precision, .backward = x->backward, .scale = scale};
    return hg_column_pass_load(&x->plan->pool, x->source, &part, step->fused_dim, x->pieces,
                               x->jobs, count, pass);
}

static hg_status plan_sends(exchange *x, int chunk, double scale, hg_schedule *schedule) {
    const hg_comm *comm = x->plan->comm;
    int count = 0;
    for (int i = 0; i < comm->size; i++) {
        const int peer = x->peers[i];
        const hg_block part = piece(x, comm->rank, peer, chunk, x->step->chunk_count);
        if (hg_block_volume(&part) == 0)
            continue;
        const hg_array message = as_message(x, &part);
        const size_t bytes = hg_array_bytes(&message);
        schedule->sends[schedule->send_count++] =
            (hg_transfer){peer, x->step->first_group + chunk, x->packed_bytes, bytes};
        x->step->bytes_sent += peer == comm->rank ? 0 : (int64_t)bytes;
        x->step->messages += peer != comm->rank;

        char *mapped = hg_channel_peer_buffer(x->plan->channel, peer);
        const hg_array destination = mapped && x->lands_in_place ? target_of(x, peer) : message;
        x->pieces[count] = part;
        hg_copy_job *job = &x->jobs[count++];
        *job = hg_copy_job_between(x->source, &destination, &part);
        job->to = mapped ? mapped + x->half : NULL;
        if (!mapped) {
            job->to_offset = x->packed_bytes;
            x->packed_bytes += bytes;
        } else if (!x->lands_in_place) {
            job->to_offset = x->peer_offsets[peer];
            x->peer_offsets[peer] += bytes;
        }
    }
    return load_packing(x, chunk, count, scale);
}

static hg_status plan_receives(exchange *x, int chunk, hg_schedule *schedule) {
    const hg_comm *comm = x->plan->comm;
    int count = 0;
    for (int distance = 1; distance <= comm->size; distance++) {
        const int peer = (comm->rank + comm->size - distance) % comm->size;
        const hg_block part = piece(x, peer, comm->rank, chunk, x->step->chunk_count);
        if (hg_block_volume(&part) == 0)
            continue;
        const hg_array message = as_message(x, &part);
        const size_t offset = x->half + (x->lands_in_place ? hg_array_offset(&x->target, &part)
                                                           : x->own_offsets[peer]);
        schedule->receives[schedule->receive_count++] =
            (hg_transfer){peer, x->step->first_group + chunk, offset, hg_array_bytes(&message)};
        if (x->lands_in_place)
            continue;
        x->own_offsets[peer] += hg_array_bytes(&message);
        x->jobs[count] = hg_copy_job_between(&message, &x->target, &part);
        x->jobs[count++].from_offset = offset;
    }
    return load_jobs(x, count, 1, &x->step->chunks[chunk].unpack);
}

/* Gives each sender a run of the receive buffer, and tells it where. */
static hg_status share_offsets(exchange *x) {
    const hg_comm *comm = x->plan->comm;
    uint64_t used = 0;
    for (int sender = 0; sender < comm->size; sender++) {
        const hg_block all = piece(x, sender, comm->rank, 0, 1);
        x->own_offsets[sender] = used;
        used += (uint64_t)hg_block_volume(&all) * (uint64_t)x->target.element_bytes;
    }
    /* Rank 0's run comes first everywhere, as the zeroed offsets say. */
    if (!hg_comm_is_imagined(comm))
        HG_TRY_MPI(comm->context, MPI_Alltoall(x->own_offsets, 1, MPI_UINT64_T, x->peer_offsets, 1,
                                               MPI_UINT64_T, comm->mpi));
    return HG_OK;
}

static hg_status allocate(exchange *x, hg_pool *scratch) {
    const int ranks = x->plan->comm->size;
    HG_TRY(HG_ALLOCATE(scratch, HG_HOST, x->peers, ranks));
    HG_TRY(HG_ALLOCATE(scratch, HG_HOST, x->own_offsets, ranks));
    HG_TRY(HG_ALLOCATE(scratch, HG_HOST, x->peer_offsets, ranks));
    HG_TRY(HG_ALLOCATE(scratch, HG_HOST, x->jobs, ranks));
    HG_TRY(HG_ALLOCATE(scratch, HG_HOST, x->pieces, ranks));
    order_peers(x->plan, x->peers);
    return HG_OK;
}

static bool trades_with(const exchange *x, int peer) {
    const int rank = x->plan->comm->rank;
    const hg_block sent = piece(x, rank, peer, 0, 1);
    const hg_block received = piece(x, peer, rank, 0, 1);
    return peer != rank && hg_block_volume(&sent) + hg_block_volume(&received) > 0;
}

/* Both halves of the receive buffer are free when a transform begins, so the first exchange awaits
 * the peers of the second too. */
static hg_status list_peers(const exchange *x, const hg_program *program) {
    hg_fft3d *plan = x->plan;
    hg_step *step = x->step;
    const ptrdiff_t index = step - program->steps;
    hg_step second = {.station = x->next_station};
    const exchange next = exchange_after(plan, &second, x->backward);
    const bool covers_next = plan->second_half > 0 && index == 0 && program->count > 2;
    const bool is_covered = plan->second_half > 0 && index == 1;
    HG_TRY(HG_ALLOCATE(&plan->pool, HG_HOST, step->peers.ranks, plan->comm->size));
    HG_TRY(HG_ALLOCATE(&plan->pool, HG_HOST, step->awaited.ranks, plan->comm->size));
    for (int peer = 0; peer < plan->comm->size; peer++) {
        const bool trades = trades_with(x, peer);
        if (trades)
            step->peers.ranks[step->peers.count++] = peer;
        if ((trades && !is_covered) || (covers_next && trades_with(&next, peer)))
            step->awaited.ranks[step->awaited.count++] = peer;
    }
    return HG_OK;
}

static hg_status plan_chunks(exchange *x, double scale, hg_schedule *schedule) {
    x->step->first_group = schedule->groups;
    schedule->groups += x->step->chunk_count;
    for (int chunk = 0; chunk < x->step->chunk_count; chunk++) {
        HG_TRY(plan_sends(x, chunk, scale, schedule));
        HG_TRY(plan_receives(x, chunk, schedule));
    }
    schedule->send_bytes = HG_MAX(schedule->send_bytes, x->packed_bytes);
    return HG_OK;
}

hg_status hg_plan_exchange(hg_fft3d *plan, const hg_program *program, hg_step *step,
                           const hg_array *source, hg_schedule *schedule, hg_buffer *arrives_in) {
    const hg_comm *comm = plan->comm;
    const bool backward = program->backward;
    exchange x = exchange_after(plan, step, backward);
    x.source = source;
    x.target = target_of(&x, comm->rank);

    /* With one half, an earlier exchange must clear it, since the next one soon fills it. */
    const ptrdiff_t later_exchanges = &program->steps[program->count - 2] - step;
    x.half = later_exchanges % 2 ? plan->second_half : 0;
    int in_place = (later_exchanges == 0 || plan->second_half > 0) && can_land_in_place(&x);
    HG_TRY(hg_allreduce(comm, &in_place, 1, MPI_INT, MPI_MIN));
    x.lands_in_place = in_place;
    *arrives_in = !in_place ? HG_IN_OUTPUT : x.half > 0 ? HG_IN_SECOND_HALF : HG_IN_RECEIVED;

    const double scale =
        backward && step == &program->steps[0] ? hg_backward_scale(&plan->route.problem) : 1;
    hg_pool scratch = {.context = comm->context};
    hg_status status = hg_agree(comm, allocate(&x, &scratch));
    if (status == HG_OK && !in_place)
        status = share_offsets(&x);
    if (status == HG_OK)
        status = hg_agree(comm, plan_chunks(&x, scale, schedule));
    if (status == HG_OK && hg_channel_is_near(plan->channel))
        status = hg_agree(comm, list_peers(&x, program));
    hg_pool_release(&scratch);
    return status;
}
