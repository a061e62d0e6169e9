#include "multigrid/cycle/tuner.h"

#include "core/timers.h"
#include "core/tuning_cache.h"

#include <math.h>

enum { PART_CHOICES = 4, SEGMENT_CHOICES = 3, REPEATS = 8 };

static int count_candidates(hg_stencil_shape shape) {
    return PART_CHOICES * (shape.tensor_cores ? 2 : SEGMENT_CHOICES);
}

/* Without tensor cores, rows are always worth splitting. */
static hg_stencil_shape candidate(hg_stencil_shape shape, int number) {
    shape.term_parts = 1 << number % PART_CHOICES;
    if (shape.tensor_cores)
        shape.split_rows = number / PART_CHOICES;
    else
        shape.segments = 1 << number / PART_CHOICES;
    return shape;
}

hg_status hg_time_coarse_hop(hg_coarse *coarse, hg_field out, hg_field scratch, double *seconds) {
    const hg_geometry *geometry = coarse->base.geometry;
    const hg_hop hop = {
        .out = out, .in = hg_with_parity(scratch, hg_opposite(geometry, 0)), .beta = 1};
    HG_TRY(hg_field_zero(hop.in));
    double start = 0;
    for (int i = 0; i <= REPEATS; i++) {
        if (i == 1) {
            HG_TRY(hg_synchronize(geometry->context));
            start = hg_now();
        }
        HG_TRY(coarse->base.hop(&coarse->base, &hop));
    }
    HG_TRY(hg_synchronize(geometry->context));
    *seconds = (hg_now() - start) / REPEATS;
    return hg_allreduce(geometry->comm, seconds, 1, MPI_DOUBLE, MPI_MAX);
}

static hg_status find_fastest(hg_coarse *coarse, hg_field out, hg_field scratch, int candidates,
                              int *best) {
    double least = INFINITY;
    for (int number = 0; number < candidates; number++) {
        double seconds = 0;
        coarse->hop_shape = candidate(coarse->hop_shape, number);
        HG_TRY(hg_time_coarse_hop(coarse, out, scratch, &seconds));
        if (seconds < least) {
            least = seconds;
            *best = number;
        }
    }
    return HG_OK;
}

hg_status hg_tune_coarse_hop(hg_coarse *coarse, hg_field out, hg_field scratch) {
    const hg_geometry *geometry = coarse->base.geometry;
    const hg_comm *comm = geometry->comm;
    if (!geometry->context->device.is_gpu || hg_only_counts(geometry->context))
        return HG_OK;
    coarse->hop_shape = hg_default_stencil_shape(out, HG_DIRECTIONS);
    /* Ranks may differ in their sites and their GPUs, but must all time or all not. */
    HG_TRY(hg_allreduce(comm, &coarse->hop_shape.reads_early, 1, MPI_INT, MPI_MIN));
    if (coarse->hop_shape.reads_early) /* the host's launches would be all that a timing saw */
        return HG_OK;
    const int candidates = count_candidates(coarse->hop_shape);
    char key[160];
    snprintf(key, sizeof key,
             "coarse hop: %d sites, %d interior, order %d, %d columns, %zu bytes%s",
             hg_field_sites(out), geometry->interior[0], out.components, out.width,
             hg_real_bytes(out.precision), coarse->narrow_links[0] ? ", 8-bit links" : "");
    int best = -1;
    if (comm->rank == 0)
        hg_tuning_load(geometry->context, key, &best, 1);
    HG_TRY(hg_broadcast(comm, &best, sizeof best, 0));
    if (best < 0 || best >= candidates) {
        HG_TRY(find_fastest(coarse, out, scratch, candidates, &best));
        if (comm->rank == 0)
            hg_tuning_store(geometry->context, key, &best, 1);
    }
    coarse->hop_shape = candidate(coarse->hop_shape, best);
    return HG_OK;
}
