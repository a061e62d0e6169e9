#include "comm/exchange.h"

#include "core/device.h"
#include "core/pool.h"

#include <limits.h>

struct hg_exchange {
    const hg_comm *comm;
    hg_pool pool;
    hg_message *messages;
    MPI_Request *requests;
    int count;
    size_t send_bytes, receive_bytes;
    char *send, *receive;         /* device memory */
    char *mpi_send, *mpi_receive; /* the same, or pinned copies */
    hg_stream copies;
    hg_event packed, arrived;
};

static bool is_staged(const hg_exchange *x) {
    return x->mpi_send != x->send;
}

static hg_status allocate(hg_exchange *x, const hg_message *messages) {
    hg_context *context = x->comm->context;
    HG_TRY(HG_ALLOCATE(&x->pool, HG_HOST, x->messages, x->count));
    HG_TRY(hg_pool_allocate(&x->pool, HG_HOST, 2 * (size_t)x->count, sizeof(MPI_Request),
                            &x->requests));
    for (int i = 0; i < x->count; i++) {
        const hg_message *m = &messages[i];
        if (m->send_bytes > INT_MAX || m->receive_bytes > INT_MAX)
            return hg_fail(context, HG_SYSTEM, "a halo message exceeds 2 GiB. Use more ranks");
        x->messages[i] = *m;
        x->send_bytes = HG_MAX(x->send_bytes, m->send_offset + m->send_bytes);
        x->receive_bytes = HG_MAX(x->receive_bytes, m->receive_offset + m->receive_bytes);
    }
    HG_TRY(HG_ALLOCATE(&x->pool, HG_DEVICE, x->send, x->send_bytes));
    HG_TRY(HG_ALLOCATE(&x->pool, HG_DEVICE, x->receive, x->receive_bytes));
    x->mpi_send = x->send;
    x->mpi_receive = x->receive;
    if (context->device.is_gpu && !x->comm->mpi_takes_gpu_memory) {
        HG_TRY(HG_ALLOCATE(&x->pool, HG_PINNED, x->mpi_send, x->send_bytes));
        HG_TRY(HG_ALLOCATE(&x->pool, HG_PINNED, x->mpi_receive, x->receive_bytes));
    }
    HG_TRY(hg_stream_create(context, true, &x->copies));
    HG_TRY(hg_event_create(context, &x->packed));
    return hg_event_create(context, &x->arrived);
}

hg_status hg_exchange_create(const hg_comm *comm, const hg_message *messages, int count,
                             hg_exchange **exchange) {
    hg_pool pool = {.context = comm->context};
    hg_exchange *x = NULL;
    hg_status status = HG_ALLOCATE(&pool, HG_HOST, x, 1);
    if (status == HG_OK) {
        *x = (hg_exchange){.comm = comm, .pool = pool, .count = count};
        status = allocate(x, messages);
    }
    status = hg_agree(comm, status);
    if (status != HG_OK)
        hg_exchange_destroy(x);
    *exchange = status == HG_OK ? x : NULL;
    return status;
}

void hg_exchange_destroy(hg_exchange *x) {
    if (!x)
        return;
    hg_event_destroy(x->comm->context, x->packed);
    hg_event_destroy(x->comm->context, x->arrived);
    hg_stream_destroy(x->comm->context, x->copies);
    hg_pool_release(&x->pool);
}

void *hg_exchange_send_buffer(const hg_exchange *x) {
    return x->send;
}

void *hg_exchange_receive_buffer(const hg_exchange *x) {
    return x->receive;
}

static hg_status post_messages(hg_exchange *x) {
    const hg_comm *comm = x->comm;
    for (int i = 0; i < x->count; i++) {
        const hg_message *m = &x->messages[i];
        HG_TRY_MPI(comm->context,
                   MPI_Irecv(x->mpi_receive + m->receive_offset, (int)m->receive_bytes, MPI_BYTE,
                             m->from, i, comm->mpi, &x->requests[i]));
    }
    for (int i = 0; i < x->count; i++) {
        const hg_message *m = &x->messages[i];
        HG_TRY_MPI(comm->context,
                   MPI_Isend(x->mpi_send + m->send_offset, (int)m->send_bytes, MPI_BYTE, m->to, i,
                             comm->mpi, &x->requests[x->count + i]));
    }
    return HG_OK;
}

hg_status hg_exchange_begin(hg_exchange *x) {
    hg_context *context = x->comm->context;
    if (!context->device.is_gpu)
        return post_messages(x);
    /* The host must stay free to queue the overlapping work, so it posts the messages later. */
    HG_TRY(hg_event_record(context, x->packed, context->device.stream));
    HG_TRY(hg_stream_wait(context, x->copies, x->packed));
    return is_staged(x) ? hg_copy_on(context, x->copies, x->mpi_send, x->send, x->send_bytes)
                        : HG_OK;
}

hg_status hg_exchange_end(hg_exchange *x) {
    hg_context *context = x->comm->context;
    if (context->device.is_gpu) {
        HG_TRY(hg_stream_synchronize(context, x->copies));
        HG_TRY(post_messages(x));
    }
    HG_TRY_MPI(context, MPI_Waitall(2 * x->count, x->requests, MPI_STATUSES_IGNORE));
    if (!is_staged(x))
        return HG_OK;
    HG_TRY(hg_copy_on(context, x->copies, x->receive, x->mpi_receive, x->receive_bytes));
    HG_TRY(hg_event_record(context, x->arrived, x->copies));
    return hg_stream_wait(context, context->device.stream, x->arrived);
}
