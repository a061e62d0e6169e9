/* The steps that all sources share, apart from solvers: geometry, projector and smeared links. */
#include "app/tasks/gauge/reused.h"
#include "app/tasks/gauge/steps.h"
#include "app/tasks/propagator/needs.h"

#include <string.h>

typedef struct {
    hg_geometry geometry; /* first, so that readers can take the product for it */
    hg_geometry *kept_in; /* for the next configuration, or NULL */
} geometry_product;

static hg_status make_geometry(hg_job *job, hg_step *step) {
    const hg_grid *grid = &((const hg_propagator_plan *)job->plan)->gauge.grid;
    geometry_product *product = step->product;
    hg_lattice_reuse *reuse = hg_lattice_reuse_of(job);
    if (job->reused)
        HG_TRY(hg_agree(job->comm,
                        reuse ? HG_OK : hg_fail(job->context, HG_SYSTEM, "out of host memory")));
    if (reuse) {
        product->geometry = reuse->geometry;
        reuse->geometry = (hg_geometry){0};
    }
    if (memcmp(&product->geometry.grid, grid, sizeof *grid) != 0) {
        hg_geometry_destroy(&product->geometry);
        HG_TRY(hg_geometry_create(job->comm, grid, &product->geometry));
    }
    product->kept_in = reuse && job->next_id >= 0 ? &reuse->geometry : NULL;
    return HG_OK;
}

static void release_geometry(void *data) {
    geometry_product *product = data;
    if (product->kept_in)
        *product->kept_in = product->geometry;
    else
        hg_geometry_destroy(&product->geometry);
}

hg_step *hg_need_geometry(const hg_outline *outline) {
    static const hg_step_kind KIND = {.run = make_geometry,
                                      .timer = "allocate",
                                      .product_bytes = sizeof(geometry_product),
                                      .release = release_geometry};
    return hg_need_shared_step(outline->steps, (hg_step){.kind = &KIND});
}

static hg_status make_projector(hg_job *job, hg_step *step) {
    return hg_projector_create(step->reads[0]->product, HG_MESON_CHANNELS,
                               job->config->measure.max_momentum2, step->product);
}

static void release_projector(void *product) {
    hg_projector_destroy(product);
}

hg_step *hg_need_projector(const hg_outline *outline) {
    static const hg_step_kind KIND = {.run = make_projector,
                                      .timer = "allocate",
                                      .product_bytes = sizeof(hg_projector),
                                      .release = release_projector,
                                      .borrows = true};
    return hg_need_shared_step(outline->steps,
                               (hg_step){.kind = &KIND, .reads = {hg_need_geometry(outline)}});
}

typedef struct {
    double weight;
    int kind, steps;
    uint64_t axes;
} link_arguments;

static hg_status smear_links(hg_job *job, hg_step *step) {
    (void)job;
    const link_arguments *a = step->arguments;
    const hg_link_smearing how = {(hg_link_smearing_kind)a->kind, a->steps, a->weight,
                                  (unsigned)a->axes};
    return hg_smear_links(step->reads[0]->product, &how, step->product);
}

static hg_step *need_links(const hg_outline *outline, hg_link_smearing how) {
    static const hg_step_kind KIND = {.run = smear_links,
                                      .timer = "links",
                                      .argument_bytes = sizeof(link_arguments),
                                      .product_bytes = sizeof(hg_gauge),
                                      .release = hg_release_gauge};
    if (how.steps == 0)
        return outline->gauge;
    const link_arguments arguments = {how.weight, (int)how.kind, how.steps, how.axes};
    return hg_need_shared_step(
        outline->steps,
        (hg_step){.kind = &KIND, .reads = {outline->gauge}, .arguments = &arguments});
}

hg_step *hg_need_operator_links(const hg_outline *outline, const hg_quark_plan *quark) {
    return need_links(outline, quark->stout);
}

hg_step *hg_need_smearing_links(const hg_outline *outline, const hg_source_keys *keys,
                                const hg_quark_plan *quark) {
    if (!keys)
        return NULL;
    if (keys->links == HG_CONFIG_PLAIN_LINKS)
        return hg_need_operator_links(outline, quark);
    const hg_link_smearing_kind kind =
        keys->links == HG_CONFIG_APE_LINKS ? HG_APE_SMEARING : HG_STOUT_SMEARING;
    return need_links(
        outline, (hg_link_smearing){kind, keys->link_steps, keys->link_weight, HG_SPATIAL_AXES});
}
