#include "fft3d/plan.h"

#include "fft3d/problem.h"

/* Below these sizes, a message's fixed costs outweigh what overlapping it gains. */
static const double CPU_MESSAGE_BYTES = 512 * 1024;
static const double GPU_MESSAGE_BYTES = 2 * 1024 * 1024;
enum { DEFAULT_CHUNKS = 16, DEFAULT_IPC_CHUNKS = 4 };

static bool maps_all_ranks(const hg_fft3d *plan) {
    return plan->comm->nodes == 1 && hg_transport_in_use(plan->transport) == HG_TRANSPORT_IPC;
}

static int choose_chunks(const hg_fft3d *plan) {
    const hg_comm *comm = plan->comm;
    if (plan->route.count == 1)
        return 1;
    const hg_block spectrum = hg_whole_block(&plan->route.problem, true);
    const int rows = plan->choices.pencil_rows;
    const int peers = HG_MAX(rows, comm->size / rows);
    const double message_bytes = (double)hg_block_volume(&spectrum) * 2 *
                                 (double)hg_real_bytes(plan->route.problem.precision) / comm->size /
                                 peers;
    const double least = comm->context->device.is_gpu ? GPU_MESSAGE_BYTES : CPU_MESSAGE_BYTES;
    const int most = maps_all_ranks(plan) ? DEFAULT_IPC_CHUNKS : DEFAULT_CHUNKS;
    return (int)HG_MAX(1, HG_MIN(message_bytes / least, most));
}

static size_t largest_array_bytes(const hg_fft3d *plan, bool of_any_rank) {
    const int last = of_any_rank ? plan->comm->size - 1 : plan->comm->rank;
    size_t bytes = 0;
    for (int rank = of_any_rank ? 0 : last; rank <= last; rank++) {
        for (int station = 0; station < plan->route.count; station++) {
            const hg_array array =
                hg_route_array(&plan->route, station, HG_SPECTRUM_SIDE, rank, true);
            bytes = HG_MAX(bytes, hg_array_bytes(&array));
        }
    }
    return bytes;
}

static hg_status allocate_schedule(const hg_fft3d *plan, hg_pool *pool, hg_schedule *schedule) {
    const size_t most = 2 * (size_t)(plan->route.count - 1) * (size_t)plan->choices.chunks *
                        (size_t)plan->comm->size;
    HG_TRY(HG_ALLOCATE(pool, HG_HOST, schedule->sends, most));
    return HG_ALLOCATE(pool, HG_HOST, schedule->receives, most);
}

static hg_status plan_programs(hg_fft3d *plan, hg_pool *scratch) {
    hg_schedule schedule = {0};
    HG_TRY(hg_agree(plan->comm, allocate_schedule(plan, scratch, &schedule)));
    plan->programs[1].backward = true;
    if (plan->route.problem.directions != HG_FFT_BACKWARD)
        HG_TRY(hg_plan_program(plan, &plan->programs[0], &schedule));
    if (plan->route.problem.directions != HG_FFT_FORWARD)
        HG_TRY(hg_plan_program(plan, &plan->programs[1], &schedule));
    return hg_channel_connect(plan->channel, schedule.send_bytes, schedule.groups,
                              (hg_transfer_list){schedule.sends, schedule.send_count},
                              (hg_transfer_list){schedule.receives, schedule.receive_count});
}

static hg_status allocate_work(hg_fft3d *plan) {
    hg_context *context = plan->comm->context;
    HG_TRY(hg_pool_allocate(&plan->pool, HG_DEVICE, plan->work_bytes, 1, (void *)&plan->work));
    HG_TRY(hg_allocate_walls(plan));
    HG_TRY(hg_stream_create(context, true, &plan->packing));
    HG_TRY(hg_event_create(context, &plan->transformed));
    return hg_event_create(context, &plan->packed);
}

/* Inside a node no send buffer is needed. Pencils spend that memory on a second half of the receive
 * buffer, which saves them a pass. It begins at the same place on all ranks. */
static size_t place_second_half(const hg_fft3d *plan) {
    enum { ALIGNMENT = 256 };
    int transforming = 0;
    for (int i = 0; i < plan->route.count; i++)
        transforming += plan->route.stations[i].last_dim > 0;
    return transforming == 3 && maps_all_ranks(plan)
               ? HG_CEIL_DIV(largest_array_bytes(plan, true), ALIGNMENT) * ALIGNMENT
               : 0;
}

static hg_status build(hg_fft3d *plan, const hg_fft3d_problem *problem) {
    const hg_comm *comm = plan->comm;
    hg_fft3d_choices *choices = &plan->choices;
    HG_TRY(hg_route_create(comm, &plan->pool, problem, choices, &plan->route));
    plan->library = HG_DISPATCH(comm->context, hg_local_fftw(), hg_local_cufft());
    /* A rehearsal receives what it sends to any rank. */
    plan->buffer_bytes = largest_array_bytes(plan, comm->rehearses);

    const bool receives =
        plan->route.count > 1 || (problem->is_real && problem->directions != HG_FFT_FORWARD &&
                                  !hg_station_folds(plan, 0) && !hg_only_moves(problem));
    choices->transport = hg_comm_complete_options(comm, choices->transport);
    plan->requested = choices->transport;
    HG_TRY(hg_comm_borrow_transport(comm, &choices->transport, &plan->transport));
    plan->second_half = place_second_half(plan);
    HG_TRY(hg_channel_create(plan->transport, choices->transport.rail_rule,
                             receives ? plan->second_half + plan->buffer_bytes : 0,
                             &plan->channel));
    choices->transport.kind = hg_transport_in_use(plan->transport);
    if (choices->chunks == 0)
        choices->chunks = choose_chunks(plan);
    if (choices->peer_order == HG_FFT_ANY_ORDER)
        choices->peer_order = HG_FFT_INTERLEAVED;

    if (choices->packing == HG_FFT_ANY_PACKING)
        choices->packing =
            comm->context->device.is_gpu ? HG_FFT_FUSED_PACKING : HG_FFT_SEPARATE_PACKING;

    hg_pool scratch = {.context = comm->context};
    const hg_status status = plan_programs(plan, &scratch);
    hg_pool_release(&scratch);
    HG_TRY(status);
    if (!choices->transport.quiet)
        hg_transport_report(plan->transport);
    return hg_agree(comm, allocate_work(plan));
}

hg_status hg_fft3d_create(const hg_comm *comm, const hg_fft3d_problem *problem,
                          const hg_fft3d_choices *choices, hg_fft3d **plan) {
    *plan = NULL;
    hg_pool pool = {.context = comm->context};
    hg_fft3d *made = NULL;
    hg_status status = hg_agree(comm, HG_ALLOCATE(&pool, HG_HOST, made, 1));
    if (!made)
        return status;
    *made = (hg_fft3d){.comm = comm, .pool = pool};
    if (choices)
        made->choices = *choices;
    if (status == HG_OK)
        status = build(made, problem);
    if (status == HG_OK)
        *plan = made;
    else
        hg_fft3d_destroy(made);
    return status;
}

void hg_fft3d_destroy(hg_fft3d *plan) {
    if (!plan)
        return;
    hg_context *context = plan->comm->context;
    /* Freeing GPU memory waits for the device, so that no transform outlives its cuFFT plan. */
    hg_channel_destroy(plan->channel);
    hg_transport_give_back(plan->transport);
    for (int i = 0; i < plan->local_plan_count && !hg_only_counts(context); i++)
        plan->library.destroy(plan->local_plans[i].plan);
    hg_event_destroy(context, plan->transformed);
    hg_event_destroy(context, plan->packed);
    hg_stream_destroy(context, plan->packing);
    hg_pool_release(&plan->pool);
}

size_t hg_fft3d_buffer_bytes(const hg_fft3d *plan) {
    return plan->buffer_bytes;
}

hg_array hg_field_array(const hg_fft3d *plan) {
    return hg_route_array(&plan->route, 0, HG_FIELD_SIDE, plan->comm->rank, false);
}

hg_array hg_spectrum_array(const hg_fft3d *plan) {
    return hg_route_array(&plan->route, plan->route.count - 1, HG_SPECTRUM_SIDE, plan->comm->rank,
                          false);
}

static hg_fft3d_view view_of(hg_array array) {
    hg_fft3d_view view = {.batch_stride = array.strides[0]};
    for (int axis = 0; axis < 3; axis++) {
        view.box.origin[axis] = array.block.origin[axis + 1];
        view.box.extents[axis] = array.block.extents[axis + 1];
        view.strides[axis] = array.strides[axis + 1];
    }
    return view;
}

hg_fft3d_view hg_fft3d_field_view(const hg_fft3d *plan) {
    return view_of(hg_field_array(plan));
}

hg_fft3d_view hg_fft3d_spectrum_view(const hg_fft3d *plan) {
    return view_of(hg_spectrum_array(plan));
}

hg_fft3d_choices hg_fft3d_chosen(const hg_fft3d *plan) {
    return plan->choices;
}

const char *hg_fft3d_transport_name(const hg_fft3d *plan) {
    return hg_transport_full_name(plan->transport);
}

hg_fft3d_traffic hg_fft3d_traffic_so_far(const hg_fft3d *plan) {
    return plan->traffic;
}
