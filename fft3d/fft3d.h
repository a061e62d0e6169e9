/* Distributed, batched 3-D Fourier, cosine and sine transforms: plan, execute, destroy.
 *
 * Conventions are numpy's. Axis 0 is the slowest; forward is exp(-2 pi i k x / n), unscaled;
 * backward is its inverse. Cosine and sine transforms are scipy's of type 2, unnormalised. The
 * spectrum of real data has shape[2] / 2 + 1 points along the last axis if that is a Fourier axis,
 * and is real if there is none. */
#ifndef HG_FFT3D_FFT3D_H
#define HG_FFT3D_FFT3D_H

#include "comm/transport.h"

/* A rank's part of the grid. With an extent of 0 it is empty. */
typedef struct {
    int64_t origin[3], extents[3];
} hg_box;

/* Point (i0, i1, i2) of member b of the batch is the number at index
 * b * batch_stride + the sum over the axes of (i[axis] - box.origin[axis]) * strides[axis]. */
typedef struct {
    hg_box box;
    int64_t batch_stride, strides[3];
} hg_fft3d_view;

typedef enum { HG_FFT_FORWARD, HG_FFT_BACKWARD, HG_FFT_BOTH_WAYS } hg_fft3d_directions;

/* HG_FFT_NONE is for all axes at once. Such a plan only moves the data: into the spectrum's boxes
 * or, without those, into whole planes of axes 1 and 2. */
typedef enum { HG_FFT_FOURIER, HG_FFT_COSINE, HG_FFT_SINE, HG_FFT_NONE } hg_fft3d_kind;

/* All but the boxes must be the same on all ranks. */
typedef struct {
    int64_t shape[3];
    int64_t batch;
    hg_precision precision; /* single or double */
    bool is_real;           /* the field, as opposed to its spectrum */
    hg_fft3d_directions directions;
    /* This rank's part of the field, stored densely as [batch][axis 0][axis 1][axis 2]. The ranks'
     * boxes must tile the grid. NULL on all ranks lets the plan choose. */
    const hg_box *box;
    /* The same for the spectrum. NULL on all ranks leaves it transposed, which saves an exchange:
     * the plan chooses the boxes and the strides. */
    const hg_box *spectrum_box;
    hg_fft3d_kind kinds[3];
} hg_fft3d_problem;

typedef enum { HG_FFT_ANY_LAYOUT, HG_FFT_SLAB, HG_FFT_PENCIL } hg_fft3d_layout;

/* The order of a chunk's messages. Each rank begins with the next one above itself. */
typedef enum {
    HG_FFT_ANY_ORDER,
    HG_FFT_INTERLEAVED,  /* peers on other nodes and on this one, in turn */
    HG_FFT_REMOTE_FIRST, /* peers on other nodes, then on this one */
    HG_FFT_RING          /* by rank */
} hg_fft3d_peer_order;

/* How messages are packed. Fusing needs lengths that fft3d/columns.h or fft3d/lines.h take. */
typedef enum {
    HG_FFT_ANY_PACKING,
    HG_FFT_FUSED_PACKING,   /* by the transform before the exchange, if it can; a GPU's rule */
    HG_FFT_SEPARATE_PACKING /* in a pass of its own; cuFFT or FFTW does all the transforms */
} hg_fft3d_packing;

enum { HG_FFT_MAX_CHUNKS = 64 };

/* How to do it, the same on all ranks. What is zero is chosen by rule, without timing anything;
 * fft3d/tuner.h chooses by measurement. */
typedef struct {
    hg_fft3d_layout layout;
    int pencil_rows; /* the process grid of pencils is rows x (ranks / rows) */
    int chunks;      /* pieces of the local data that move through the pipeline in turn */
    hg_fft3d_peer_order peer_order;
    hg_transport_options transport; /* auto and no rails mean the choice of the hg_comm */
    hg_fft3d_packing packing;
} hg_fft3d_choices;

/* Totals of this rank, over all executions of a plan. */
typedef struct {
    int64_t bytes_sent, messages; /* to other ranks */
} hg_fft3d_traffic;

typedef struct hg_fft3d hg_fft3d;

/* Collective. `choices` may be NULL. `comm` must outlive the plan, which holds at most two more
 * copies of the local data, cuFFT's work area, and for cosines and sines one more of complex data.
 */
hg_status hg_fft3d_create(const hg_comm *comm, const hg_fft3d_problem *problem,
                          const hg_fft3d_choices *choices, hg_fft3d **plan);

/* Collective. Accepts NULL. */
void hg_fft3d_destroy(hg_fft3d *plan);

/* Collective. Both arrays are device memory, aligned for complex numbers. `output` is also work
 * space, and needs hg_fft3d_buffer_bytes. `input` is left unchanged, unless it is `output`, which
 * complex plans allow. The transform follows the work queued on the context's stream, and may
 * still be running there on return. Waits for messages, with nothing left to transform or pack,
 * go to the timer "wait". */
hg_status hg_fft3d_forward(hg_fft3d *plan, const void *input, void *output);
hg_status hg_fft3d_backward(hg_fft3d *plan, const void *input, void *output);

/* The rest is not collective. */

/* Whether any axis is a cosine or a sine axis. */
bool hg_fft3d_has_walls(const hg_fft3d_problem *problem);

/* Whether the spectrum has shape[2] / 2 + 1 points on axis 2, and whether it is real. A Fourier
 * axis 0 or 1 with a single point, as in a 2-D problem, leaves real data real. */
bool hg_fft3d_halves(const hg_fft3d_problem *problem);
bool hg_fft3d_has_real_spectrum(const hg_fft3d_problem *problem);

/* Enough for this rank's part of the field, of the spectrum, and of each layout between them. */
size_t hg_fft3d_buffer_bytes(const hg_fft3d *plan);

hg_fft3d_view hg_fft3d_field_view(const hg_fft3d *plan);
hg_fft3d_view hg_fft3d_spectrum_view(const hg_fft3d *plan);

/* The choices in force, with nothing left open. */
hg_fft3d_choices hg_fft3d_chosen(const hg_fft3d *plan);

/* As hg_transport_full_name gives it. */
const char *hg_fft3d_transport_name(const hg_fft3d *plan);

hg_fft3d_traffic hg_fft3d_traffic_so_far(const hg_fft3d *plan);

#endif
