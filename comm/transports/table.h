/* The table of operations that each transport fills in, and the state that they work on; private to
 * comm/.
 *
 * An open transport has up to two tables. The near one serves the ranks whose memory this one maps:
 * kernels write the data there, and the table only signals. The far one carries messages to all
 * other ranks. Exchanges and all-to-alls are both lists of such messages, held by a channel. */
#ifndef HG_COMM_TRANSPORTS_TABLE_H
#define HG_COMM_TRANSPORTS_TABLE_H

#include "comm/channel.h"
#include "core/device/pool.h"
#include "core/device/shared_host.h"

/* A message, or a part of a long one. */
typedef struct {
    int peer, tag, rail;
    size_t offset, bytes; /* none with a mapped peer */
    char *staging;        /* the pinned memory that it passes through, if any */
    bool is_notice;       /* the data reaches the peer's memory some other way */
    bool pending;
    MPI_Request mpi;
    void *request; /* of another library */
} hg_packet;

/* The packets of one direction, in order of group. */
typedef struct {
    hg_packet *packets;
    int *group_start;
    char *device;
    size_t bytes;
    hg_stream copies; /* to or from pinned memory; see `stages` */
    bool stages;
    hg_event *done; /* per group: ready to be sent, or in the receive buffer */
    void *registrations[HG_MAX_RAILS];
} hg_lane;

/* What is NULL needs no doing. A far table has either `queue`, or `post` and `test`. */
typedef struct {
    hg_transport_kind kind;

    /* Collective, and all ranks fail alike. `close` also follows an `open` that failed. */
    hg_status (*open)(hg_transport *transport);
    void (*close)(hg_transport *transport);

    /* Collective; as in comm/collectives.h. */
    hg_status (*sum)(hg_transport *transport, double *values, size_t count);
    hg_status (*gather)(hg_transport *transport, const void *own, void *all, size_t bytes);

    /* Near. On the context's stream, tells each of `peers` that the work queued so far is done, and
     * waits until each has said the same. They are in rising order, and each names this rank. The
     * wait goes to `timer`. */
    hg_status (*handshake)(hg_transport *transport, const int *peers, int count, const char *timer);

    /* Far, and collective. Readies a channel whose packets are listed; the caller agrees on the
     * status. `disconnect` also follows a `connect` that failed or never came. */
    hg_status (*connect)(hg_channel *channel);
    void (*disconnect)(hg_channel *channel);

    /* Far. Queues the sends and receives of a group on `stream`. The host takes no further part. */
    hg_status (*queue)(hg_channel *channel, int group, hg_stream stream);

    /* Far. The host posts a packet when its buffer is ready, and tests it until it is no longer
     * pending. `finish` comes when all of the round's packets are complete on this rank. */
    hg_status (*post)(hg_channel *channel, hg_lane *lane, hg_packet *packet);
    hg_status (*test)(hg_channel *channel, hg_packet *packet);
    hg_status (*finish)(hg_channel *channel);
} hg_transport_table;

extern const hg_transport_table hg_staged_table, hg_mpi_table, hg_ipc_table, hg_ucx_table,
    hg_nccl_table;

enum { HG_NOTE_BYTES = 1024 };

struct hg_transport {
    const hg_comm *comm;
    hg_comm own_comm; /* a copy, since its owner may move the original */
    hg_comm wire;     /* the processes that really exist: one, in a rehearsal */
    hg_pool pool, scratch;
    hg_transport_options options;
    int *node_of; /* for each rank, the lowest rank of its node */

    const hg_transport_table *near, *far; /* `near` may be NULL */
    void *near_state, *far_state;
    bool maps_peers; /* new channels use `near`; it ends if one of them cannot */
    bool staged;     /* far messages pass through pinned memory */

    /* Per rank: the hg_message_epoch of the last handshake with it. */
    uint64_t *shook_hands_in;
    hg_stream side; /* on which exchanges run beside the context's stream */
    hg_event forked, joined;
    char *pinned; /* in `scratch`: where sums and gathers pass through the host */
    size_t pinned_bytes;

    int channels_made;
    int rail_count;
    uint8_t *nearest_rails; /* per rank, a bit for each; see comm/rails.h */
    int64_t rail_bytes[HG_MAX_RAILS];

    char note[HG_NOTE_BYTES]; /* what was passed over and why, until it is reported */
    bool has_warned;
    bool is_kept;
    struct hg_transport *older; /* among those that an hg_comm keeps */
};

/* The groups of the current round that have reached each state: all below the number. */
typedef struct {
    int first, end;
    int released, downloading, sent;
    int expected, arrived;
    int notices;
    bool peers_are_free;
    bool is_free;      /* the device has finished with what the receive buffer held */
    double idle_since; /* when a wait first found the device without work; else 0 */
} hg_round;

/* Packets' tags start at 1. */
enum { HG_NOTICE_TAG = 0 };

struct hg_channel {
    hg_transport *transport;
    const hg_transport_table *far; /* the transport's, when the channel was made */
    hg_pool pool, receive_pool;
    MPI_Comm mpi;
    int id, groups, rail_rule;
    bool maps_peers;       /* the same on all ranks */
    char **peer_buffers;   /* per rank; NULL where not mapped */
    hg_shared_view *views; /* per rank; NULL unless the node shares its staging */
    hg_lane out, in;
    hg_stream queued; /* where a far table with `queue` moves a round's messages */
    hg_event buffer_free;
    MPI_Request *notices; /* room for one to and one from each rank */
    hg_round round;
};

/* The process that plays `rank`. */
static inline int hg_wire_rank(const hg_transport *transport, int rank) {
    return transport->comm->rehearses ? 0 : rank;
}

/* The table that serves sums and gathers. */
static inline const hg_transport_table *hg_collective_table(const hg_transport *transport) {
    return transport->maps_peers && transport->comm->nodes == 1 ? transport->near : transport->far;
}

static inline hg_packet *hg_lane_end(const hg_channel *channel, const hg_lane *lane) {
    return lane->packets + lane->group_start[channel->groups];
}

/* Not collective. Adds "`what` (the context's error)" to the transport's note. */
void hg_transport_note(hg_transport *transport, const char *what);

/* On all ranks, after a mapping has failed with the context's error. From now on the far table
 * serves every peer; but if IPC was asked for by name, this is HG_BAD_INPUT. */
hg_status hg_transport_stop_mapping(hg_transport *transport);

/* Collective. Allocates `bytes` of device memory, in an empty `pool`, as `buffers[comm->rank]`, and
 * maps those of the node's other ranks into the rest of `buffers`. If only the mapping fails,
 * anywhere, the status is HG_OK, `*is_mapped` is false, and the context's error says why. */
hg_status hg_map_node(const hg_transport *transport, hg_pool *pool, size_t bytes, char **buffers,
                      bool *is_mapped);

/* Collective, before the pool of a mapped buffer is released. */
void hg_unmap_node(const hg_transport *transport, char **buffers);

/* Not collective. Gives the lane's packets that carry data a place in pinned memory, of which
 * `*pinned` and `*bytes` tell. With no such packet, `*bytes` is 0. */
hg_status hg_stage_lane(hg_channel *channel, hg_lane *lane, char **pinned, size_t *bytes);

/* Not collective. The operations of hg_mpi_table, which also carries every notice. */
hg_status hg_mpi_post(hg_channel *channel, hg_lane *lane, hg_packet *packet);
hg_status hg_mpi_test(hg_channel *channel, hg_packet *packet);

/* Collective. As in comm/collectives.h, but the host waits. */
hg_status hg_sum_through_host(hg_transport *transport, double *values, size_t count);
hg_status hg_gather_through_host(hg_transport *transport, const void *own, void *all, size_t bytes);

#endif
