/* Deflation of a lone mode v. An oblique projection takes multiples of S v out of GCR's residual
 * and images, and the solution gets the matching multiple of v (Frank and Vuik, 2001). */
#include "core/timers.h"
#include "lattice/fields/complex.h"
#include "multigrid/multigrid.h"

/* The mode's fields fit within the memory that is set aside for a safer setup. */
bool hg_may_deflate(const hg_multigrid *m) {
    return !m->lone_mode.is_found && !m->deflation_failed && !m->is_safe &&
           !m->solver->options.recovers_by_cg && m->hierarchy.plan.outer_precision == HG_SINGLE;
}

hg_status hg_start_deflating(hg_multigrid *m) {
    hg_lone_mode *mode = &m->lone_mode;
    HG_TIMED(m->pool.context, "lone_mode",
             hg_find_lone_mode(&m->hierarchy, m->solver->action, m->solver->residual, mode));
    m->had_lone_mode |= mode->is_found;
    if (mode->is_found)
        hg_log(m->pool.context, "multigrid deflates a lone eigenvalue of %.1e", mode->eigenvalue);
    return HG_OK;
}

hg_status hg_stop_deflating(hg_multigrid *m) {
    hg_lone_mode_release(&m->lone_mode);
    return hg_hierarchy_twist(&m->hierarchy, 0);
}

static hg_status project(void *self, hg_field field, int index) {
    hg_multigrid *m = self;
    const hg_lone_mode *mode = &m->lone_mode;
    hg_complex factors[2 * HG_MAX_WIDTH];
    HG_TRY(hg_dots_to_host(&m->solver->blas, &mode->left, 1, field, factors));
    for (int c = 0; c < field.width; c++) {
        m->mode_shares[index][c] = hg_cratio(factors[c], mode->product);
        factors[c] = hg_cscale(-1, m->mode_shares[index][c]);
    }
    return hg_combine_from_host(
        &m->solver->blas,
        (hg_combination){
            .out = field, .add = true, .terms = &mode->image, .count = 1, .factors = factors});
}

hg_projector hg_deflating_projector(hg_multigrid *m) {
    return (hg_projector){m->lone_mode.is_found ? project : NULL, m};
}

hg_status hg_add_lone_mode(hg_multigrid *m, const hg_progress *progress, const hg_complex *solution,
                           const double *scales) {
    const int width = progress->x.width;
    hg_complex factors[HG_MAX_WIDTH];
    for (int c = 0; c < width; c++) {
        factors[c] = m->mode_shares[0][c];
        for (int step = 0; step < m->cycle.gcr.steps; step++)
            factors[c] = hg_csub(factors[c],
                                 hg_cmul(solution[step * width + c], m->mode_shares[1 + step][c]));
    }
    /* The term is so large that single precision would lose the residual in its rounding. */
    const hg_field wide = m->solver->residual;
    HG_TRY(hg_field_copy(wide, m->lone_mode.right));
    return hg_add_correction(m->solver, progress, &wide, 1, factors, scales);
}
