/* Rounds of a channel whose peers are all mapped. Kernels move the data and the near table signals,
 * so the host only queues work. */
#include "comm/transports/table.h"

bool hg_channel_is_near(const hg_channel *c) {
    return c->maps_peers && c->transport->comm->nodes == 1;
}

hg_status hg_channel_meet(hg_channel *c, hg_peer_list peers, const char *timer) {
    hg_transport *t = c->transport;
    return peers.count > 0 ? t->near->handshake(t, peers.ranks, peers.count, timer) : HG_OK;
}

/* On a shared GPU a signal on the stream costs its rank a turn, even if the stream is idle. */
hg_status hg_channel_meet_early(hg_channel *c, hg_peer_list peers, const char *timer) {
    const hg_comm *comm = c->transport->comm;
    hg_context *context = comm->context;
    if (!comm->shares_gpus || comm->rehearses)
        return hg_channel_meet(c, peers, timer);
    bool is_idle = false;
    HG_TRY(hg_stream_is_idle(context, context->device.stream, &is_idle));
    if (!is_idle)
        HG_TRY(hg_synchronize(context));
    MPI_Request *next = c->notices;
    for (int i = 0; i < peers.count; i++) {
        const int peer = peers.ranks[i];
        HG_TRY_MPI(context, MPI_Irecv(NULL, 0, MPI_BYTE, peer, HG_NOTICE_TAG, c->mpi, next++));
        HG_TRY_MPI(context, MPI_Isend(NULL, 0, MPI_BYTE, peer, HG_NOTICE_TAG, c->mpi, next++));
    }
    HG_TRY_MPI(context, MPI_Waitall(2 * peers.count, c->notices, MPI_STATUSES_IGNORE));
    return HG_OK;
}
