/* Turns the deflation of a lone mode on and off. */
#include "core/timers.h"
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
