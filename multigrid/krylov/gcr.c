#include "multigrid/krylov/gcr.h"

#include "core/timers.h"

#include <string.h>

static hg_status allocate_scalars(hg_pool *pool, size_t width, hg_gcr_args *s) {
    const size_t steps = HG_GCR_MAX_STEPS;
    HG_TRY(HG_ALLOCATE(pool, HG_DEVICE, s->factor, (steps * steps + 3 * steps + 3) * width));
    s->solution = s->factor + steps * steps * width;
    s->update = s->solution + steps * width;
    s->input = s->update + (steps + 1) * width;
    s->norms2 = (double *)(s->input + (steps + 1) * width);
    return HG_OK;
}

hg_status hg_gcr_create(hg_pool *pool, hg_operator *op, hg_blas *blas, hg_field scratch,
                        const hg_preconditioner *preconditioner, int capacity, hg_gcr *gcr) {
    *gcr = (hg_gcr){.op = op,
                    .blas = blas,
                    .capacity = capacity,
                    .scratch = scratch,
                    .scalars = {.dots = blas->dots}};
    if (capacity > HG_GCR_MAX_STEPS)
        return hg_fail(pool->context, HG_BAD_INPUT, "GCR restarts after at most %d steps, not %d",
                       HG_GCR_MAX_STEPS, capacity);
    hg_field narrow[1 + HG_GCR_MAX_STEPS];
    if (preconditioner)
        gcr->preconditioner = *preconditioner;
    HG_TRY(hg_field_create_many(
        pool,
        hg_with_precision(scratch, preconditioner ? preconditioner->precision : scratch.precision),
        capacity + (preconditioner != NULL), narrow));
    memcpy(gcr->directions, narrow, sizeof *narrow * (size_t)capacity);
    if (preconditioner)
        gcr->input = narrow[capacity];
    HG_TRY(hg_field_create_many(pool, scratch, 1 + capacity, gcr->residual_and_images));
    return hg_agree(op->geometry->comm,
                    allocate_scalars(pool, (size_t)scratch.width, &gcr->scalars));
}

/* Put off until it is needed, which after the last step it never is. */
static hg_status update_residual(const hg_gcr *gcr, hg_field input) {
    return hg_combine(&(hg_combination){.out = hg_gcr_residual(gcr),
                                        .terms = gcr->residual_and_images,
                                        .count = 1 + gcr->steps,
                                        .factors = gcr->scalars.update,
                                        .copy = input,
                                        .copy_factors = gcr->scalars.input});
}

static hg_status find_image(const hg_gcr *gcr, hg_field image, hg_field direction) {
    if (direction.precision == image.precision)
        return hg_reduced_apply(gcr->op, image, direction, gcr->scratch);
    HG_TRY(hg_field_copy(image, direction));
    return hg_reduced_apply(gcr->op, image, image, gcr->scratch);
}

static hg_status project(const hg_gcr *gcr, int index) {
    const hg_projector *projector = &gcr->projector;
    if (projector->apply)
        HG_TIMED(gcr->op->geometry->context, "project",
                 projector->apply(projector->self, gcr->residual_and_images[index], index));
    return HG_OK;
}

static hg_status minimize(hg_gcr *gcr, hg_field image, bool gains_nothing) {
    HG_TRY(hg_dots(gcr->blas, gcr->residual_and_images, gcr->steps + 2, image));
    gcr->scalars.step = gcr->steps++;
    gcr->scalars.gains_nothing = gains_nothing;
    return HG_LAUNCH_AT(32, hg_gcr_minimize, image.geometry->context, &gcr->scalars, 1,
                        image.width);
}

hg_status hg_gcr_step(hg_gcr *gcr) {
    hg_context *context = gcr->op->geometry->context;
    const hg_preconditioner *preconditioner = &gcr->preconditioner;
    const hg_field image = gcr->residual_and_images[1 + gcr->steps];
    const hg_field direction = gcr->directions[gcr->steps];
    /* Inputs keep the first residual's norm, which keeps them in the range of 16 bits. */
    const hg_field input = preconditioner->apply ? gcr->input : direction;
    if (gcr->steps == 0)
        HG_TRY(project(gcr, 0));
    HG_TIMED(context, "update",
             gcr->steps == 0 ? hg_field_copy(input, hg_gcr_residual(gcr))
                             : update_residual(gcr, input));
    if (preconditioner->apply)
        HG_TRY(preconditioner->apply(preconditioner->self, direction, input));
    HG_TIMED(context, "operator", find_image(gcr, image, direction));
    HG_TRY(project(gcr, 1 + gcr->steps));
    HG_TIMED(context, "dots", minimize(gcr, image, false));
    return HG_OK;
}

hg_status hg_gcr_norms2(const hg_gcr *gcr, double *norms2) {
    for (int i = 0; hg_only_counts(gcr->op->geometry->context) && i < 2 * gcr->scratch.width; i++)
        norms2[i] = i < gcr->scratch.width;
    return hg_copy_and_wait(gcr->op->geometry->context, norms2, gcr->scalars.norms2,
                            2 * sizeof *norms2 * (size_t)gcr->scratch.width);
}

hg_status hg_gcr_solution(const hg_gcr *gcr, hg_field x, bool add) {
    return hg_combine(&(hg_combination){.out = x,
                                        .add = add,
                                        .terms = gcr->directions,
                                        .count = gcr->steps,
                                        .factors = gcr->scalars.solution});
}

hg_status hg_gcr_restart(hg_gcr *gcr, bool keep_correction) {
    if (keep_correction)
        HG_TRY(hg_gcr_solution(gcr, gcr->directions[0], false));
    HG_TRY(update_residual(gcr, (hg_field){0}));
    gcr->steps = 0;
    return HG_OK;
}

hg_status hg_gcr_step_along_kept(hg_gcr *gcr) {
    HG_TRY(find_image(gcr, gcr->residual_and_images[1], gcr->directions[0]));
    return minimize(gcr, gcr->residual_and_images[1], true);
}

/* NaN counts as met, since more steps cannot mend it. `goals2` is set at the first step. */
static hg_status check_tolerance(const hg_gcr *gcr, double tolerance, bool first, double *goals2,
                                 bool *met) {
    const int width = gcr->scratch.width;
    double norms2[2 * HG_MAX_WIDTH];
    HG_TRY(hg_gcr_norms2(gcr, norms2));
    *met = true;
    for (int column = 0; column < width; column++) {
        if (first)
            goals2[column] = tolerance * tolerance * norms2[column];
        if (norms2[width + column] > goals2[column])
            *met = false;
    }
    return HG_OK;
}

hg_status hg_gcr_solve(hg_gcr *gcr, hg_field x, bool add, double tolerance, int steps) {
    double goals2[HG_MAX_WIDTH] = {0};
    bool met = false;
    gcr->steps = 0;
    for (int taken = 0; taken < steps && !met; taken++) {
        if (gcr->steps == gcr->capacity) {
            HG_TRY(hg_gcr_solution(gcr, x, add));
            HG_TRY(hg_gcr_restart(gcr, false));
            add = true;
        }
        HG_TRY(hg_gcr_step(gcr));
        if (tolerance > 0)
            HG_TRY(check_tolerance(gcr, tolerance, taken == 0, goals2, &met));
    }
    return hg_gcr_solution(gcr, x, add);
}
