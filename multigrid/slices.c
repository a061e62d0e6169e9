#include "multigrid/slices.h"

#include "multigrid/kernels/slices.h"

#include <math.h>
#include <string.h>

/* A thread sums one part, so a small brick needs short parts to fill a GPU. */
enum { SHORTEST_PART = 16, LONGEST_PART = 64, ENOUGH_PARTS = 8192 };

/* Where x cancels on a slice, its residual is still the rounding of its neighbours' hops. */
static const double ROUNDING = 1e-14;

static size_t local_values(const hg_slices *s) {
    return (size_t)s->geometry->grid.local[3] * (size_t)s->width;
}

static size_t global_values(const hg_slices *s) {
    return (size_t)s->geometry->grid.global[3] * (size_t)s->width;
}

static int slice_sites(const hg_geometry *geometry) {
    return (int)(hg_volume(geometry->grid.local) / geometry->grid.local[3]);
}

static hg_status allocate(hg_pool *pool, hg_slices *s) {
    const hg_geometry *geometry = s->geometry;
    HG_TRY(HG_ALLOCATE(pool, HG_DEVICE, s->codes, hg_volume(geometry->grid.local)));
    HG_TRY(HG_ALLOCATE(pool, HG_DEVICE, s->partial, s->parts * local_values(s)));
    HG_TRY(HG_ALLOCATE(pool, HG_DEVICE, s->sums, local_values(s)));
    HG_TRY(HG_ALLOCATE(pool, HG_HOST, s->residual2, 3 * global_values(s)));
    s->solution2 = s->residual2 + global_values(s);
    s->masks = s->solution2 + global_values(s);
    for (int parity = 0; parity < 2; parity++) {
        const hg_site_code_args args = {s->codes, geometry->lexical[parity], parity};
        HG_TRY(
            HG_LAUNCH_AT(64, hg_set_site_codes, pool->context, &args, geometry->sites[parity], 1));
    }
    return HG_OK;
}

hg_status hg_slices_create(hg_pool *pool, hg_field shape, hg_slices *slices) {
    const int share = (int)(hg_volume(shape.geometry->grid.local) / ENOUGH_PARTS);
    const int part_sites = HG_MAX(SHORTEST_PART, HG_MIN(share, LONGEST_PART));
    *slices = (hg_slices){.geometry = shape.geometry,
                          .width = shape.width,
                          .parts = HG_CEIL_DIV(slice_sites(shape.geometry), part_sites)};
    return hg_agree(shape.geometry->comm, allocate(pool, slices));
}

static hg_slices_args describe(const hg_slices *s, hg_field field, double *values) {
    return (hg_slices_args){.field = field.data,
                            .lexical = s->geometry->lexical[field.parity],
                            .codes = s->codes,
                            .parity = field.parity,
                            .components = field.components,
                            .slice_sites = slice_sites(s->geometry),
                            .parts = s->parts,
                            .partial = s->partial,
                            .values = values};
}

hg_status hg_slices_add(hg_slices *s, hg_field field) {
    hg_context *context = s->geometry->context;
    const int64_t times = s->geometry->grid.local[3];
    const hg_slices_args args = describe(s, field, s->sums);
    hg_count_kernel(field, "slice_norms", 1, 0, 4.0 * field.components);
    HG_TRY(HG_LAUNCH_AT(64, hg_sum_slice_parts, context, &args, times * s->parts, s->width));
    return HG_LAUNCH_AT(64, hg_add_slice_parts, context, &args, times, s->width);
}

hg_status hg_slices_collect(hg_slices *s, double *norms2) {
    hg_context *context = s->geometry->context;
    memset(norms2, 0, sizeof *norms2 * global_values(s));
    HG_TRY(hg_copy_and_wait(context, norms2 + (size_t)s->geometry->grid.origin[3] * s->width,
                            s->sums, sizeof *norms2 * local_values(s)));
    return hg_sum(s->geometry->comm, norms2, global_values(s));
}

static bool is_cut_off(const hg_slices *s, const hg_action_parameters *action, int t) {
    return action->open_time && (t == 0 || t == s->geometry->grid.global[3] - 1);
}

double hg_slices_judge(hg_slices *s, const hg_action_parameters *action, int column,
                       double tolerance, double *goal2) {
    const int times = s->geometry->grid.global[3];
    const double *solution2 = s->solution2 + column;
    double bad2 = 0;
    *goal2 = INFINITY;
    for (int t = 0; t < times; t++) {
        const int i = t * s->width + column;
        double beside2 = 0; /* a slice that is cut off may hold anything, and passes nothing on */
        for (int step = -1; step <= 1; step += 2) {
            const int next = (t + times + step) % times;
            beside2 += is_cut_off(s, action, next) ? 0 : solution2[(size_t)next * s->width];
        }
        const double bound2 = fmax(pow(tolerance * hg_action_scale(action), 2) * s->solution2[i],
                                   ROUNDING * ROUNDING * beside2);
        s->masks[i] = !is_cut_off(s, action, t) && s->residual2[i] > bound2;
        if (s->masks[i] != 0) {
            bad2 += s->residual2[i];
            *goal2 = fmin(*goal2, bound2);
        }
    }
    return bad2;
}

hg_status hg_slices_mask(hg_slices *s, hg_field field) {
    hg_context *context = s->geometry->context;
    const hg_slices_args args = describe(s, field, s->partial);
    HG_TRY(hg_copy_and_wait(context, s->partial,
                            s->masks + (size_t)s->geometry->grid.origin[3] * s->width,
                            sizeof *s->masks * local_values(s)));
    return HG_LAUNCH_AT(64, hg_scale_slices, context, &args, hg_field_sites(field), s->width);
}

hg_status hg_slices_clear_ends(hg_slices *s, const hg_field field[2]) {
    const size_t values = global_values(s);
    for (size_t i = 0; i < values; i++)
        s->masks[i] = i >= (size_t)s->width && i < values - (size_t)s->width;
    HG_TRY(hg_slices_mask(s, field[0]));
    return hg_slices_mask(s, field[1]);
}
