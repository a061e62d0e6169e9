#include "fft3d/poisson.h"

#include "fft3d/plan.h"
#include "fft3d/poisson_kernel.h"

#include <math.h>

static hg_status divide_on_cpu(const hg_poisson_division *division) {
#pragma omp parallel for schedule(static)
    for (int64_t row = 0; row < division->extents[0] * division->extents[1]; row++)
        hg_poisson_divide_row(division, row, 0, 1);
    return HG_OK;
}

static hg_status read_zero_mode(hg_context *context, const hg_poisson_division *d, double mode[2]) {
    if (d->precision == HG_DOUBLE)
        return hg_copy_and_wait(context, mode, d->spectrum, 2 * sizeof *mode);
    float stored[2] = {0, 0};
    HG_TRY(hg_copy_and_wait(context, stored, d->spectrum, sizeof stored));
    mode[0] = stored[0];
    mode[1] = stored[1];
    return HG_OK;
}

static hg_status divide(hg_fft3d *plan, const hg_poisson_equation *equation, void *spectrum,
                        double zero_mode[2]) {
    hg_context *context = plan->comm->context;
    const hg_fft3d_view view = hg_fft3d_spectrum_view(plan);
    hg_poisson_division division = {.mass2 = equation->mass * equation->mass,
                                    .precision = plan->route.problem.precision,
                                    .spectrum = spectrum};
    bool holds_zero_mode = true;
    for (int axis = 0; axis < 3; axis++) {
        if (view.box.extents[axis] == 0)
            return HG_OK;
        division.shape[axis] = plan->route.problem.shape[axis];
        division.origin[axis] = view.box.origin[axis];
        division.extents[axis] = view.box.extents[axis];
        division.strides[axis] = view.strides[axis];
        division.unit[axis] = 2 * M_PI / equation->sides[axis];
        holds_zero_mode &= view.box.origin[axis] == 0;
    }
    if (holds_zero_mode)
        HG_TRY(read_zero_mode(context, &division, zero_mode));
    return HG_DISPATCH(context, divide_on_cpu(&division),
                       hg_poisson_divide_on_gpu(context, &division));
}

hg_status hg_poisson_solve(hg_fft3d *plan, const hg_poisson_equation *equation, void *field,
                           void *work, hg_complex *mean) {
    const hg_comm *comm = plan->comm;
    const hg_fft3d_problem *problem = &plan->route.problem;
    if (problem->batch != 1 || problem->directions != HG_FFT_BOTH_WAYS)
        return hg_fail(comm->context, HG_BAD_INPUT,
                       "the Poisson solver needs a plan for one field, in both directions");
    for (int axis = 0; axis < 3; axis++)
        if (!(equation->sides[axis] > 0) || !isfinite(equation->sides[axis] + equation->mass))
            return hg_fail(comm->context, HG_BAD_INPUT,
                           "the Poisson solver needs positive, finite sides and a finite mass");

    double zero_mode[2] = {0, 0};
    HG_TRY(hg_fft3d_forward(plan, field, work));
    HG_TRY(divide(plan, equation, work, zero_mode));
    HG_TRY(hg_fft3d_backward(plan, work, field));
    HG_TRY(hg_sum(comm, zero_mode, 2));
    const double scale = hg_backward_scale(problem);
    *mean = (hg_complex){scale * zero_mode[0], problem->is_real ? 0 : scale * zero_mode[1]};
    return HG_OK;
}
