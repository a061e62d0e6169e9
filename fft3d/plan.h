/* A plan is a list of steps per direction, one for each station; private to fft3d/.
 *
 * Three buffers take part: the caller's output, where transforms work in place, and the channel's
 * two. A step transforms a chunk, packs it and sends it, then goes on to the next chunk; when all
 * are packed, it unpacks them into the output as they arrive. The last exchange needs no unpacking
 * where messages can land in their final places: the last transform then reads the receive buffer.
 * Where the receive buffer has two halves, exchanges take turns with them, and any can land so.
 * The packing needs no pass of its own where the step's last transform is a column or line pass.
 */
#ifndef HG_FFT3D_PLAN_H
#define HG_FFT3D_PLAN_H

#include "comm/channel.h"
#include "fft3d/columns.h"
#include "fft3d/lines.h"
#include "fft3d/local.h"
#include "fft3d/route.h"
#include "fft3d/walls.h"

typedef enum { HG_IN_INPUT, HG_IN_OUTPUT, HG_IN_RECEIVED, HG_IN_SECOND_HALF } hg_buffer;

typedef struct {
    hg_copy_batch jobs; /* may be empty */
    hg_buffer from, to;
} hg_move;

typedef struct {
    void *transform; /* NULL where there is nothing to transform */
    size_t from_offset, to_offset;
    hg_line_pass lines;        /* in place of `transform`, and perhaps of `pack` */
    hg_column_pass columns[2]; /* after either */
    hg_column_pass fused;      /* after those, in place of `pack` */
    hg_folded_chunk folded;    /* in place of all these, on a station that folds */
    hg_copy_batch pack, unpack;
} hg_chunk;

typedef struct {
    int station;
    hg_move before;     /* puts the data where the transform can work on it */
    hg_buffer from, to; /* of the transform; the exchange packs from `to` */
    hg_array entering;  /* what `from` holds */
    bool exchanges;
    int fused_dim; /* of the pass that packs, or 0 */
    int first_group;
    /* On a near channel: the ranks of this exchange, and those that it meets before it writes. */
    hg_peer_list peers, awaited;
    int64_t bytes_sent, messages;
    int chunk_count;
    hg_chunk *chunks;
} hg_step;

typedef struct {
    bool backward;
    hg_step steps[HG_MAX_STATIONS];
    int count;     /* 0 if this direction was not planned */
    hg_move after; /* puts the result in the output */
} hg_program;

/* The channel's messages, while they are being listed. */
typedef struct {
    hg_transfer *sends, *receives;
    int send_count, receive_count, groups;
    size_t send_bytes;
} hg_schedule;

typedef struct {
    hg_local_shape shape;
    void *plan;
} hg_local_plan;

/* A step's chunks come in at most two sizes. */
enum { HG_MAX_LOCAL_PLANS = 2 * 2 * HG_MAX_STATIONS };

struct hg_fft3d {
    const hg_comm *comm;
    hg_pool pool;
    hg_route route;
    hg_fft3d_choices choices;
    hg_transport_options requested; /* with these, another plan shares the transport */
    hg_transport *transport;
    hg_channel *channel;
    hg_local_library library;
    hg_local_plan local_plans[HG_MAX_LOCAL_PLANS];
    int local_plan_count;
    void *work; /* shared by the transforms, which run one after another */
    size_t work_bytes, buffer_bytes;
    size_t second_half; /* where that begins in the receive buffer, or 0 */
    hg_walls walls;
    hg_program programs[2]; /* forward, backward */
    hg_stream packing;
    hg_event transformed, packed;
    hg_fft3d_traffic traffic;
};

/* Collective. Plans one direction, and adds its messages to the schedule. */
hg_status hg_plan_program(hg_fft3d *plan, hg_program *program, hg_schedule *schedule);

/* Not collective. Whether the exchange after `step` cuts this rank's block along `dim` alone. */
bool hg_exchange_cuts_only(hg_fft3d *plan, hg_step *step, bool backward, int dim);

/* Collective. Plans the exchange that ends `step`, whose result lies in `source`, and sets
 * `*arrives_in`. */
hg_status hg_plan_exchange(hg_fft3d *plan, const hg_program *program, hg_step *step,
                           const hg_array *source, hg_schedule *schedule, hg_buffer *arrives_in);

/* Collective. hg_fft3d_forward or hg_fft3d_backward, with a series of the caller's choice. */
hg_status hg_run_transform(hg_fft3d *plan, bool backward, const hg_wall_series *series,
                           const void *input, void *output);

/* Not collective. The library's plan for this shape, which is made on first use. */
hg_status hg_find_local_plan(hg_fft3d *plan, const hg_local_shape *shape, void **found);

/* Not collective. This rank's parts, as the caller has them. */
hg_array hg_field_array(const hg_fft3d *plan);
hg_array hg_spectrum_array(const hg_fft3d *plan);

/* Not collective. What backward transforms are multiplied by. */
static inline double hg_backward_scale(const hg_fft3d_problem *problem) {
    if (problem->kinds[0] == HG_FFT_NONE)
        return 1;
    return 1 / ((double)problem->shape[0] * (double)problem->shape[1] * (double)problem->shape[2]);
}

#endif
