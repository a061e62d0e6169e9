/* CUDA IPC inside a node. Kernels write straight into the other ranks' memory, and the host only
 * queues work.
 *
 * Each rank has a block of memory that its node maps: words for handshakes and, if the node holds
 * all ranks, a mailbox for sums and gathers. With a GPU for each rank, kernels do the waiting,
 * which is quickest. A kernel that waits on a shared GPU would keep its peer from running, so there
 * the streams wait instead. */
#include "comm/transports/ipc_kernels.h"
#include "comm/transports/table.h"
#include "core/device/word_steps.h"

/* The 8-byte words that a mailbox takes at once: from all ranks, and at least from each. */
enum { MAILBOX_WORDS = 1 << 18, LEAST_SLOT_WORDS = 1 << 11 };

typedef struct {
    hg_pool block_pool;
    char **blocks; /* per rank */
    bool is_mapped, kernels_wait;
    hg_mailbox mailbox; /* of no ranks, if there is none */
    int *others;        /* all ranks but this one */
} ipc;

static hg_peer_words *own_words(const hg_transport *t, int peer) {
    const ipc *self = t->near_state;
    return (hg_peer_words *)self->blocks[t->comm->rank] + peer;
}

/* This rank's number in the block of `peer`. In a rehearsal, what goes to a peer comes from it. */
static int place_at(const hg_transport *t, int peer) {
    return t->comm->rehearses ? peer : t->comm->rank;
}

static hg_peer_words *peers_words(const hg_transport *t, int peer) {
    const ipc *self = t->near_state;
    return (hg_peer_words *)self->blocks[peer] + place_at(t, peer);
}

static hg_status shake_by_kernel(hg_transport *t, const int *peers, int count, const char *timer) {
    hg_context *context = t->comm->context;
    hg_handshake_args args = {
        .own = own_words(t, 0), .count = count, .waiting = hg_watch_phase(context, timer)};
    for (int i = 0; i < count; i++) {
        args.peers[i] = peers[i];
        args.theirs[i] = peers_words(t, peers[i]);
    }
    return HG_DISPATCH(context, ((void)args, HG_SYSTEM), hg_launch_handshake(context, &args));
}

/* A graph replays fixed values, so a signal is a flag that its reader takes down. The sender raises
 * it again only after hearing of that. */
static hg_status shake_by_stream(hg_transport *t, const int *peers, int count) {
    hg_word_step steps[6 * HG_HANDSHAKES_AT_ONCE];
    hg_word_step *next = steps;
    for (int i = 0; i < count; i++) {
        hg_peer_words *own = own_words(t, peers[i]);
        *next++ = (hg_word_step){HG_AWAIT_WORD, &own->signal_is_unread, 0};
        *next++ = (hg_word_step){HG_WRITE_WORD, &own->signal_is_unread, 1};
        *next++ = (hg_word_step){HG_WRITE_WORD, &peers_words(t, peers[i])->has_signal, 1};
    }
    for (int i = 0; i < count; i++) {
        hg_peer_words *own = own_words(t, peers[i]);
        *next++ = (hg_word_step){HG_AWAIT_WORD, &own->has_signal, 1};
        *next++ = (hg_word_step){HG_WRITE_WORD, &own->has_signal, 0};
        *next++ = (hg_word_step){HG_WRITE_WORD, &peers_words(t, peers[i])->signal_is_unread, 0};
    }
    return hg_queue_word_steps(t->comm->context, steps, (int)(next - steps));
}

/* Since all ranks go through their peers in rising order, no circle of them can wait. */
static hg_status handshake(hg_transport *t, const int *peers, int count, const char *timer) {
    const ipc *self = t->near_state;
    if (!self->kernels_wait)
        HG_TRY(hg_timer_start(t->comm->context, timer));
    for (int first = 0; first < count; first += HG_HANDSHAKES_AT_ONCE) {
        const int batch = HG_MIN(count - first, HG_HANDSHAKES_AT_ONCE);
        HG_TRY(self->kernels_wait ? shake_by_kernel(t, peers + first, batch, timer)
                                  : shake_by_stream(t, peers + first, batch));
    }
    return self->kernels_wait ? HG_OK : hg_timer_stop(t->comm->context);
}

static hg_status launch_mail(hg_context *context, hg_mail_args args, bool posts, bool collects) {
    args.posts = posts;
    args.collects = collects;
    return HG_DISPATCH(context, ((void)args, HG_SYSTEM), hg_launch_mail(context, &args));
}

static hg_status send_mail(hg_transport *t, hg_mail_args args) {
    const ipc *self = t->near_state;
    hg_context *context = t->comm->context;
    if (self->kernels_wait) {
        args.waiting = hg_watch_phase(context, "reduction");
        return launch_mail(context, args, true, true);
    }
    args.waiting = hg_watch_phase(context, NULL);
    HG_TRY(launch_mail(context, args, true, false));
    HG_TRY(handshake(t, self->others, t->comm->size - 1, "reduction"));
    return launch_mail(context, args, false, true);
}

static hg_status send_in_pieces(hg_transport *t, const char *own, char *result, size_t bytes,
                                bool sums) {
    const ipc *self = t->near_state;
    const size_t most = 8 * (size_t)self->mailbox.capacity;
    for (size_t done = 0; done < bytes; done += most)
        HG_TRY(send_mail(t, (hg_mail_args){.mailbox = self->mailbox,
                                           .own = own + done,
                                           .result = result + done,
                                           .bytes = HG_MIN(most, bytes - done),
                                           .stride = bytes,
                                           .sums = sums}));
    return HG_OK;
}

static hg_status sum(hg_transport *t, double *values, size_t count) {
    const ipc *self = t->near_state;
    return self->mailbox.ranks
               ? send_in_pieces(t, (char *)values, (char *)values, count * sizeof *values, true)
               : hg_sum_through_host(t, values, count);
}

static hg_status gather(hg_transport *t, const void *own, void *all, size_t bytes) {
    const ipc *self = t->near_state;
    return self->mailbox.ranks ? send_in_pieces(t, own, all, bytes, false)
                               : hg_gather_through_host(t, own, all, bytes);
}

/* A block holds the words for each rank, the mailbox's counts of rounds, and its slots. */
static size_t slot_offset(const hg_transport *t, int slot) {
    const ipc *self = t->near_state;
    const size_t head =
        (size_t)t->comm->size * sizeof(hg_peer_words) + HG_MAILBOX_BLOCKS * sizeof(uint32_t);
    return HG_CEIL_DIV(head, 256) * 256 +
           (size_t)slot * HG_LETTERS_PER_WORD * sizeof(uint64_t) * (size_t)self->mailbox.capacity;
}

static hg_status address_mailbox(hg_transport *t) {
    const hg_comm *comm = t->comm;
    ipc *self = t->near_state;
    char **outboxes = NULL;
    HG_TRY(HG_ALLOCATE(&t->pool, HG_HOST, outboxes, comm->size));
    HG_TRY(HG_ALLOCATE(&t->pool, HG_HOST, self->others, comm->size));
    for (int rank = 0; rank < comm->size; rank++) {
        outboxes[rank] = self->blocks[rank] + slot_offset(t, place_at(t, rank));
        self->others[rank] = rank + (rank >= comm->rank);
    }
    self->mailbox.rounds = (uint32_t *)own_words(t, comm->size);
    self->mailbox.inbox = (uint64_t *)(self->blocks[comm->rank] + slot_offset(t, 0));
    return hg_pool_upload(&t->pool, (void *)outboxes, sizeof *outboxes * (size_t)comm->size,
                          (void *)&self->mailbox.outboxes);
}

static hg_status prepare_block(hg_transport *t, size_t bytes) {
    hg_context *context = t->comm->context;
    const ipc *self = t->near_state;
    if (context->device.is_gpu)
        HG_TRY(hg_watch_create(context));
    if (self->mailbox.ranks)
        HG_TRY(address_mailbox(t));
    HG_TRY(hg_zero(context, self->blocks[t->comm->rank], bytes));
    return hg_synchronize(context);
}

static hg_status try_word_steps(hg_transport *t) {
    const hg_word_step harmless = {HG_AWAIT_WORD, &own_words(t, 0)->has_signal, 0};
    HG_TRY(hg_queue_word_steps(t->comm->context, &harmless, 1));
    return hg_synchronize(t->comm->context);
}

static hg_status allocate(hg_transport *t) {
    ipc *self = NULL;
    HG_TRY(HG_ALLOCATE(&t->pool, HG_HOST, self, 1));
    self->block_pool = (hg_pool){.context = t->comm->context, .is_overhead = true};
    t->near_state = self;
    return HG_ALLOCATE(&t->pool, HG_HOST, self->blocks, t->comm->size);
}

static hg_status open_ipc(hg_transport *t) {
    const hg_comm *comm = t->comm;
    if (hg_only_counts(comm->context))
        return HG_OK;
    HG_TRY(hg_agree(comm, allocate(t)));
    ipc *self = t->near_state;
    const bool has_kernels = HG_CUDA && comm->context->device.is_gpu;
    self->kernels_wait = has_kernels && !comm->shares_gpus;
    if (has_kernels && comm->nodes == 1 && comm->size > 1)
        self->mailbox = (hg_mailbox){
            .ranks = comm->size,
            .capacity = HG_MAX(MAILBOX_WORDS / comm->size / 32 * 32, LEAST_SLOT_WORDS)};

    const size_t bytes = slot_offset(t, self->mailbox.ranks);
    HG_TRY(hg_map_node(t, &self->block_pool, bytes, self->blocks, &self->is_mapped));
    if (!self->is_mapped)
        return hg_transport_stop_mapping(t);
    /* Agreeing also keeps every rank from signalling before all blocks are zero. */
    HG_TRY(hg_agree(comm, prepare_block(t, bytes)));
    if (!self->kernels_wait && hg_agree(comm, try_word_steps(t)) != HG_OK)
        return hg_transport_stop_mapping(t);
    return HG_OK;
}

static void close_ipc(hg_transport *t) {
    ipc *self = t->near_state;
    if (self && self->is_mapped)
        hg_unmap_node(t, self->blocks);
    if (self)
        hg_pool_release(&self->block_pool);
}

const hg_transport_table hg_ipc_table = {.kind = HG_TRANSPORT_IPC,
                                         .open = open_ipc,
                                         .close = close_ipc,
                                         .sum = sum,
                                         .gather = gather,
                                         .handshake = handshake};
