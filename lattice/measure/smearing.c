/* The steps of Gaussian smearing. smearing.h has the formulas. */
#include "lattice/measure/smearing.h"

#include "lattice/actions/overlap.h"
#include "lattice/fields/complex.h"
#include "lattice/fields/time_slice.h"
#include "lattice/kernels/smearing.h"

/* Per site: the numbers of six links, and the flops of their products with one colour vector. */
enum { LINK_NUMBERS = 6 * HG_LINK_NUMBERS, COLOUR_VECTOR_FLOPS = 6 * 72 + 6 };

/* A block of a GPU takes 16 sites of a propagator: 8 of each parity, which fill a square. */
enum { RUN_BITS = 3, ENDLESS_RUN_BITS = 32, PROPAGATOR_COLUMNS = 12 };

typedef struct {
    const hg_time_slice *slice; /* NULL for the whole lattice */
    int first_lexical, end_lexical;
    hg_field in;
    hg_smear_args args;
    hg_complex *square_links; /* NULL unless the steps go by planes */
} smearer;

static hg_status pack_halo(void *argument, const hg_halo_targets *targets) {
    const smearer *s = argument;
    const hg_geometry *geometry = s->in.geometry;
    const hg_smear_pack_args args = {
        *targets,         s->in.data,       geometry->lexical[s->in.parity],
        s->in.components, s->first_lexical, s->end_lexical};
    return HG_LAUNCH_AT(64, hg_smear_pack, geometry->context, &args, targets->first[6],
                        s->in.width);
}

static hg_status launch(const smearer *s, int64_t items) {
    hg_context *context = s->in.geometry->context;
    if (s->in.components == HG_COLOURS)
        return HG_LAUNCH_AT(64, hg_smear_colour_vectors, context, &s->args, items, s->in.width);
    if (s->in.width != PROPAGATOR_COLUMNS)
        return HG_LAUNCH_AT(64, hg_smear_spinors, context, &s->args, items, s->in.width);
    return HG_LAUNCH_WITH(HG_DISPATCH(context, hg_smear_spinors_cpu_64, hg_smear_propagator_gpu_64),
                          context, &s->args, items, s->in.width);
}

static hg_status smear_sites(void *argument, int first, int count, const void *ghosts) {
    smearer *s = argument;
    const hg_geometry *geometry = s->in.geometry;
    const int parity = 1 - s->in.parity;
    if (s->slice) { /* the same group of sites, within the slice's list */
        const bool to_the_end = first + count == geometry->sites[parity];
        first = first > 0 ? s->slice->interior[parity] : 0;
        count = (to_the_end ? s->slice->count : s->slice->interior)[parity] - first;
    }
    s->args.parts[0].first = first;
    s->args.parts[0].count = count;
    s->args.ghosts = ghosts;
    s->args.run_bits = ENDLESS_RUN_BITS;
    return launch(s, count);
}

static hg_smear_part whole_part(const smearer *s, hg_field out, hg_field in) {
    const hg_geometry *geometry = in.geometry;
    return (hg_smear_part){.out = out.data,
                           .in = in.data,
                           .sites = s->slice ? s->slice->sites[in.parity] : NULL,
                           .lexical = geometry->lexical[in.parity],
                           .neighbours = geometry->neighbours[in.parity],
                           .count = s->slice ? s->slice->count[in.parity] : hg_field_sites(in),
                           .own_sites = hg_field_sites(in)};
}

/* One launch for both parities, which reads the field from memory once instead of twice. */
static hg_status step_without_halos(smearer *s, const hg_field out[2], const hg_field in[2]) {
    const int spins = in[0].components / HG_COLOURS;
    const int64_t run = 1 << RUN_BITS;
    int64_t runs = 0;
    for (int parity = 0; parity < 2; parity++) {
        s->args.parts[parity] = whole_part(s, out[parity], in[parity]);
        runs = HG_MAX(runs, HG_CEIL_DIV(s->args.parts[parity].count, run));
        if (!s->slice)
            hg_count_kernel(out[parity], "partial_hop", 2, LINK_NUMBERS,
                            spins * COLOUR_VECTOR_FLOPS);
    }
    s->in = in[0];
    s->args.run_bits = RUN_BITS;
    if (!s->square_links)
        return launch(s, 2 * runs * run);
    return HG_DISPATCH(
        s->in.geometry->context, HG_OK,
        hg_smear_planes(
            s->in.geometry->context,
            &(hg_smear_planes_args){s->args, s->in.geometry->device_index, s->square_links}));
}

static hg_status step(smearer *s, const hg_field out[2], const hg_field in[2], double weight) {
    const int spins = in[0].components / HG_COLOURS;
    s->args.weight = weight;
    if (!(in[0].geometry->split_directions & HG_SPATIAL_DIRECTIONS))
        return step_without_halos(s, out, in);
    for (int parity = 0; parity < 2; parity++) {
        s->in = in[1 - parity];
        s->args.parts[0] = whole_part(s, out[parity], in[parity]);
        s->args.parts[1] = whole_part(s, out[1 - parity], s->in);
        const hg_hop shape = {
            .out = out[parity],
            .in = s->in,
            .x = in[parity],
            .directions = HG_SPATIAL_DIRECTIONS,
            /* Only says that some sites are left out, so that their work is not counted. */
            .site_filter = s->slice ? (const unsigned char *)s->slice->sites[parity] : NULL};
        const hg_overlapped_hop steps = {
            .site_bytes = sizeof(hg_complex) * (size_t)s->in.components * (size_t)s->in.width,
            .pack = pack_halo,
            .compute = smear_sites,
            .job = s,
            .numbers = LINK_NUMBERS * 8.0 / 6,
            .flops = spins * COLOUR_VECTOR_FLOPS * 8.0 / 6};
        HG_TRY(hg_overlap_hop(&shape, &steps));
    }
    return HG_OK;
}

/* Steps alternate between `out` and `scratch`, and end in `out`. Where that does not come out even,
 * a step of weight 0 makes the copy. */
static hg_status smear(smearer *s, const hg_smearing *how, const hg_field out[2],
                       const hg_field in[2], const hg_field scratch[2]) {
    const hg_geometry *geometry = in[0].geometry;
    const int steps = hg_only_counts(geometry->context) ? HG_MIN(how->steps, 1) : how->steps;
    const int passes = out[0].data == in[0].data ? steps + steps % 2 : HG_MAX(steps, 1);
    s->args.links = how->links->links;
    for (int axis = 0; axis < 3; axis++) {
        s->args.link_phase[axis] =
            hg_cphase(-2 * M_PI * how->boost[axis] / geometry->grid.global[axis]);
        s->args.boundary_phase[axis] = hg_cphase(M_PI * how->twist[axis]);
    }
    for (int pass = 0; pass < passes; pass++) {
        const hg_field *to = (passes - pass) % 2 ? out : scratch;
        HG_TRY(step(s, to, in, pass < steps ? how->width * how->width / (4.0 * steps) : 0));
        in = to;
    }
    return HG_OK;
}

static hg_status prepare_planes(hg_pool *pool, smearer *s, const hg_smearing *how, hg_field shape) {
    const hg_geometry *geometry = shape.geometry;
    hg_context *context = geometry->context;
    const int *local = geometry->grid.local;
    if (!context->device.is_gpu || (geometry->split_directions & HG_SPATIAL_DIRECTIONS) ||
        shape.components == HG_COLOURS || shape.width != PROPAGATOR_COLUMNS ||
        HG_MIN(HG_MIN(local[0], local[1]), local[2]) < HG_SMEARED_SIDE)
        return HG_OK;
    hg_smear_planes_args args = {.step = {.links = how->links->links}};
    bool suits = false;
    HG_TRY(HG_ALLOCATE(pool, HG_DEVICE, args.square_links,
                       hg_count_square_slots(local) * 3 * HG_LINK_NUMBERS));
    if (!hg_only_counts(context))
        HG_TRY(HG_DISPATCH(context, HG_OK, hg_prepare_smearing_planes(context, &args, &suits)));
    s->square_links = suits ? args.square_links : NULL;
    return HG_OK;
}

hg_status hg_smear_quarks(const hg_smearing *how, const hg_field out[2], const hg_field in[2],
                          const hg_field scratch[2]) {
    const hg_geometry *geometry = in[0].geometry;
    hg_pool pool = {.context = geometry->context};
    smearer s = {.end_lexical = (int)hg_volume(geometry->grid.local)};
    hg_status status = hg_agree(geometry->comm, prepare_planes(&pool, &s, how, in[0]));
    if (status == HG_OK)
        status = smear(&s, how, out, in, scratch);
    hg_pool_release(&pool);
    return status;
}

hg_status hg_smear_time_slice(const hg_smearing *how, int time, const hg_field out[2],
                              const hg_field in[2], const hg_field scratch[2]) {
    const hg_geometry *geometry = in[0].geometry;
    const int *local = geometry->grid.local;
    const int local_time = time - geometry->grid.origin[3];
    hg_pool pool = {.context = geometry->context};
    hg_time_slice slice;
    smearer s = {.slice = &slice};
    if (local_time >= 0 && local_time < local[3]) {
        s.first_lexical = local_time * local[0] * local[1] * local[2];
        s.end_lexical = s.first_lexical + local[0] * local[1] * local[2];
    }
    hg_status status = hg_list_time_slice(&pool, geometry, time, &slice);
    if (status == HG_OK)
        status = smear(&s, how, out, in, scratch);
    hg_pool_release(&pool);
    return status;
}
