/* A fixed set of messages from a send buffer to other ranks' receive buffers, over any transport.
 *
 * Messages belong to numbered groups, and a round moves a range of groups: start, send each group
 * when its data is queued, receive each, finish. Earlier groups travel while later ones are made.
 *
 * Some peers are mapped: the rank itself, and with CUDA IPC those of its node. The caller writes
 * their data straight into their buffers, and the message only tells them that it is there.
 *
 * A failure during a round is the device's or the network's, and other ranks cannot learn of it. */
#ifndef HG_COMM_CHANNEL_H
#define HG_COMM_CHANNEL_H

#include "comm/transport.h"
#include "core/device/device.h"

/* The k-th send to a rank pairs with that rank's k-th receive from this one, in the same group. */
typedef struct {
    int peer, group;
    size_t offset, bytes; /* in the send or the receive buffer; unused with a mapped peer */
} hg_transfer;

typedef struct {
    const hg_transfer *items; /* in order of group, and within a group in order of posting */
    int count;
} hg_transfer_list;

typedef struct hg_channel hg_channel;

/* Collective. Allocates the receive buffer and maps peers. `transport` must outlive the channel.
 * `rail_rule` is as in hg_transport_options. */
hg_status hg_channel_create(hg_transport *transport, int rail_rule, size_t receive_bytes,
                            hg_channel **channel);

/* Collective, once, before the first round. Fixes the messages and allocates the send buffer. */
hg_status hg_channel_connect(hg_channel *channel, size_t send_bytes, int groups,
                             hg_transfer_list sends, hg_transfer_list receives);

/* Collective. Accepts NULL. */
void hg_channel_destroy(hg_channel *channel);

/* Device memory; the addresses never change. A peer's is NULL unless it is mapped, which is mutual.
 * Not collective. */
char *hg_channel_send_buffer(const hg_channel *channel);
char *hg_channel_receive_buffer(const hg_channel *channel);
char *hg_channel_peer_buffer(const hg_channel *channel, int rank);

/* A round is collective as a whole, and covers the same groups on all ranks. */

/* Messages may overwrite the receive buffer after the work queued so far on the context's stream.
 * Never waits. */
hg_status hg_channel_start(hg_channel *channel, int first_group, int group_count);

/* Waits until the mapped peers that this round sends to have started it, and may be written to. */
hg_status hg_channel_await_peers(hg_channel *channel);

/* Sends the round's next group after the work queued so far on `stream`. Never waits. */
hg_status hg_channel_send_next(hg_channel *channel, hg_stream stream);

/* Keeps messages moving until `event` has happened. */
hg_status hg_channel_await_event(hg_channel *channel, hg_event event);

/* Waits for a group, after all have been sent. Work queued on the context's stream from now on
 * sees its data, except what the rank wrote for itself, which the caller orders. */
hg_status hg_channel_receive(hg_channel *channel, int group);

/* After every group has been received: waits until the send buffer may be overwritten. */
hg_status hg_channel_finish(hg_channel *channel);

/* Not collective. The time since this round first waited with nothing queued on the device. */
double hg_channel_idle_seconds(const hg_channel *channel);

/* Not collective, but the same on all ranks. Whether every rank is mapped. Meetings can then take
 * the place of rounds: one before the writing, and one after it. */
bool hg_channel_is_near(const hg_channel *channel);

/* Other ranks, in rising order. Each of them must name this rank in turn. */
typedef struct {
    int *ranks;
    int count;
} hg_peer_list;

/* Collective among `peers`. Work queued on the context's stream from now on follows what they have
 * queued on theirs so far. The host does not wait; the device's wait goes to `timer`. */
hg_status hg_channel_meet(hg_channel *channel, hg_peer_list peers, const char *timer);

/* The same, for a stream that is likely to be idle. Where ranks share a GPU, the host waits. */
hg_status hg_channel_meet_early(hg_channel *channel, hg_peer_list peers, const char *timer);

#endif
