#include "multigrid/cycle/transfer.h"

#include "multigrid/cycle/gather.h"

static hg_site_numbering numbering_of(const hg_geometry *geometry) {
    return (hg_site_numbering){geometry->brick, geometry->device_index, geometry->parities};
}

static hg_status build_tables(hg_pool *pool, hg_pool *scratch, hg_aggregates *aggregates) {
    const hg_geometry *fine = aggregates->fine;
    hg_list_members_args args = {.fine = numbering_of(fine),
                                 .coarse = numbering_of(aggregates->coarse)};
    int largest[4];
    for (int axis = 0; axis < 4; axis++) {
        args.counts[axis] = aggregates->coarse->grid.global[axis] / fine->grid.ranks[axis];
        largest[axis] = HG_CEIL_DIV(fine->grid.local[axis], args.counts[axis]);
    }
    const int count = aggregates->count = (int)hg_volume(args.counts);
    for (int p = 0; p < fine->parities; p++) {
        hg_aggregate_tables *t = &aggregates->tables[p];
        t->capacity = (int)HG_CEIL_DIV(hg_volume(largest), fine->parities);
        HG_TRY(HG_ALLOCATE(pool, HG_DEVICE, t->members, (size_t)count * (size_t)t->capacity));
        HG_TRY(HG_ALLOCATE(pool, HG_DEVICE, t->aggregate_of, fine->sites[p]));
        HG_TRY(HG_ALLOCATE(pool, HG_DEVICE, t->faces, fine->sites[p]));
        HG_TRY(HG_ALLOCATE(pool, HG_DEVICE, t->coarse_site, count));
        args.tables[p] = *t;
    }
    HG_TRY(HG_LAUNCH_AT(32, hg_list_members, fine->context, &args, count, fine->parities));
    return hg_list_gathered_sites(pool, scratch, aggregates);
}

hg_status hg_aggregates_create(hg_pool *pool, hg_geometry *fine, hg_geometry *coarse,
                               hg_aggregates *aggregates) {
    *aggregates = (hg_aggregates){.fine = fine, .coarse = coarse};
    hg_pool scratch = {.context = fine->context};
    const hg_status status = build_tables(pool, &scratch, aggregates);
    hg_pool_release(&scratch);
    return hg_agree(fine->comm, status);
}

static hg_transfer_args describe(const hg_aggregates *aggregates, hg_field basis, hg_field fine,
                                 const hg_field coarse[2]) {
    return (hg_transfer_args){.fine = fine.data,
                              .coarse = {coarse[0].data, coarse[1].data},
                              .basis = basis.data,
                              .tables = aggregates->tables[fine.parity],
                              .fine_quads = fine.components / 4,
                              .vectors = coarse[0].components / 2,
                              .basis_width = basis.width,
                              .coarse_precision = coarse[0].precision};
}

static bool suits_tensor_cores(const hg_transfer_args *args, hg_field fine) {
    return fine.precision == HG_HALF && !hg_only_counts(fine.geometry->context) &&
           fine.geometry->context->device.capability >= HG_TENSOR_CORE_CAPABILITY &&
           args->vectors <= HG_TENSOR_TRANSFER_VECTORS;
}

hg_status hg_restrict_locally(const hg_aggregates *aggregates, hg_field basis,
                              const hg_field coarse[2], hg_field fine, unsigned face, bool add) {
    hg_context *context = fine.geometry->context;
    hg_transfer_args args = describe(aggregates, basis, fine, coarse);
    args.face = face;
    args.add = add;
    const double numbers = face ? 0 : (double)fine.components * args.vectors;
    hg_count_kernel(fine, face ? "partial_restrict" : "restrict", !face, numbers, 8 * numbers);
    if (suits_tensor_cores(&args, fine))
        return HG_DISPATCH(
            context, HG_SYSTEM,
            hg_restrict_on_tensor_cores(context, &args, aggregates->count, fine.width));
    return HG_LAUNCH_LOW(fine.precision, hg_restrict_quads, context, &args,
                         (int64_t)aggregates->count * (args.vectors / 2), fine.width);
}

hg_status hg_restrict_parities(const hg_aggregates *aggregates, const hg_field *basis,
                               const hg_field coarse[2], const hg_field *fine, int count) {
    for (int i = 0; i < count; i++)
        HG_TRY(hg_restrict_locally(aggregates, basis[i], coarse, fine[i], 0, i > 0));
    return hg_gather_field(aggregates, coarse, NULL);
}

hg_status hg_restrict(const hg_aggregates *aggregates, hg_field basis, const hg_field coarse[2],
                      hg_field fine) {
    return hg_restrict_parities(aggregates, &basis, coarse, &fine, 1);
}

hg_status hg_scale_by_chirality(hg_field out, hg_field in, float first, float second) {
    const hg_chiral_args args = {out.data, in.data, {first, second}};
    return HG_LAUNCH_LOW(out.precision, hg_scale_chiralities, out.geometry->context, &args,
                         hg_field_quads(out), out.width);
}

hg_status hg_prolong(const hg_aggregates *aggregates, hg_field basis, hg_field fine,
                     const hg_field coarse[2]) {
    return hg_prolong_and_add(aggregates, basis, fine, coarse, (hg_field){0}, (double[]){1, 0});
}

hg_status hg_prolong_and_add(const hg_aggregates *aggregates, hg_field basis, hg_field fine,
                             const hg_field coarse[2], hg_field addend, const double weights[2]) {
    hg_context *context = fine.geometry->context;
    hg_transfer_args args = describe(aggregates, basis, fine, coarse);
    const bool adds = addend.geometry && weights[1] != 0;
    args.addend = adds ? addend.data : NULL;
    args.weights[0] = (float)weights[0];
    args.weights[1] = (float)weights[1];
    const double numbers = (double)fine.components * args.vectors;
    hg_count_kernel(fine, "prolong", 1 + adds, numbers, 8 * numbers);
    if (suits_tensor_cores(&args, fine))
        return HG_DISPATCH(
            context, HG_SYSTEM,
            hg_prolong_on_tensor_cores(context, &args, aggregates->count, fine.width));
    return HG_LAUNCH_LOW(fine.precision, hg_prolong_quads, context, &args, hg_field_quads(fine),
                         fine.width);
}
