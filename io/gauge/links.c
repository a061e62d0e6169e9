/* Checks links that were just read, and projects them onto SU(3). */
#include "io/gauge/formats.h"

#include <math.h>

static const double ROUNDING = 1e-13;

/* The four links of a site are worked on side by side, one in each lane. */
enum { TIME = 3 };
typedef double lanes __attribute__((vector_size(4 * sizeof(double))));
typedef struct {
    lanes re, im;
} numbers;

/* a* b */
HG_SITE numbers conjugate_times(numbers a, numbers b) {
    return (numbers){a.re * b.re + a.im * b.im, a.re * b.im - a.im * b.re};
}

HG_SITE numbers dot(const numbers a[3], const numbers b[3]) {
    numbers sum = conjugate_times(a[0], b[0]);
    for (int i = 1; i < 3; i++) {
        const numbers term = conjugate_times(a[i], b[i]);
        sum = (numbers){sum.re + term.re, sum.im + term.im};
    }
    return sum;
}

HG_SITE lanes roots(lanes x) {
    return (lanes){sqrt(x[0]), sqrt(x[1]), sqrt(x[2]), sqrt(x[3])};
}

HG_SITE void normalise(numbers row[3]) {
    const lanes scale = 1 / roots(dot(row, row).re);
    for (int i = 0; i < 3; i++)
        row[i] = (numbers){scale * row[i].re, scale * row[i].im};
}

/* The conjugate of the cross product of the first two rows. */
HG_SITE void complete(numbers link[9]) {
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        const int k = (i + 2) % 3;
        const numbers a = conjugate_times(link[j], (numbers){link[3 + k].re, -link[3 + k].im});
        const numbers b = conjugate_times(link[k], (numbers){link[3 + j].re, -link[3 + j].im});
        link[6 + i] = (numbers){a.re - b.re, a.im - b.im};
    }
}

/* Projects `sign` times `link` by Gram-Schmidt; returns how far that moves it, or NaN. */
HG_SITE lanes project(const numbers link[9], lanes sign, numbers result[9]) {
    for (int i = 0; i < 6; i++)
        result[i] = (numbers){sign * link[i].re, sign * link[i].im};
    normalise(result);
    const numbers overlap = dot(result + 3, result);
    for (int i = 0; i < 3; i++) {
        const numbers part = conjugate_times(overlap, result[i]);
        result[3 + i] = (numbers){result[3 + i].re - part.re, result[3 + i].im - part.im};
    }
    normalise(result + 3);
    complete(result);
    lanes square = {0};
    for (int i = 0; i < 9; i++) {
        const lanes re = result[i].re - sign * link[i].re;
        const lanes im = result[i].im - sign * link[i].im;
        square += re * re + im * im;
    }
    return roots(square);
}

static double square_norm(const hg_complex link[9]) {
    double sum = 0;
    for (int i = 0; i < 9; i++)
        sum += link[i].re * link[i].re + link[i].im * link[i].im;
    return sum;
}

HG_SITE void store_lane(const numbers from[9], int lane, int first, hg_complex link[9]) {
    for (int i = first; i < 9; i++)
        link[i] = (hg_complex){from[i].re[lane], from[i].im[lane]};
}

static void note_broken(const hg_grid *piece, int64_t site, int direction, const hg_complex link[9],
                        double deviation, hg_link_tally *tally) {
    hg_link_tally part = {.has_broken = true, .direction = direction, .deviation = deviation};
    for (int axis = 0; axis < 4; site /= piece->local[axis++])
        part.site[axis] = piece->origin[axis] + (int)(site % piece->local[axis]);
    part.square_norm = square_norm(link);
    hg_add_tally(&part, tally);
}

static void condition_site(const hg_grid *piece, int64_t site, bool is_on_last_slice, int rows,
                           hg_complex links[4][9], hg_link_tally *tally) {
    numbers read[9];
    numbers projected[9];
    for (int i = 0; i < 9; i++)
        read[i] = (numbers){{links[0][i].re, links[1][i].re, links[2][i].re, links[3][i].re},
                            {links[0][i].im, links[1][i].im, links[2][i].im, links[3][i].im}};
    if (rows == 2) {
        complete(read);
        for (int mu = 0; mu < 4; mu++)
            store_lane(read, mu, 6, links[mu]);
    }
    const lanes traces = read[0].re + read[4].re + read[8].re;
    tally->trace += traces[0] + traces[1] + traces[2] + traces[3];

    const lanes plain = project(read, (lanes){1, 1, 1, 1}, projected);
    const bool has_boundary = is_on_last_slice && !(plain[TIME] <= HG_MAX_LINK_DEVIATION);
    const lanes deviations = has_boundary ? project(read, (lanes){1, 1, 1, -1}, projected) : plain;
    for (int mu = 0; mu < 4; mu++) {
        const bool is_boundary = has_boundary && mu == TIME;
        if (is_boundary && square_norm(links[mu]) == 0) {
            tally->zero++;
        } else if (!(deviations[mu] <= HG_MAX_LINK_DEVIATION)) {
            note_broken(piece, site, mu, links[mu], fabs(plain[mu]), tally);
        } else {
            tally->negated += is_boundary;
            tally->worst = HG_MAX(tally->worst, deviations[mu]);
            if (deviations[mu] > ROUNDING || is_boundary)
                store_lane(projected, mu, 0, links[mu]);
        }
    }
}

void hg_condition_run(const hg_grid *piece, hg_site_run run, int rows, hg_complex *links,
                      hg_link_tally *tally) {
    const int64_t last_slice =
        hg_volume(piece->local) / piece->local[3] * (piece->global[3] - 1 - piece->origin[3]);
    for (int64_t site = run.first_local_site; site < run.first_local_site + run.sites; site++)
        condition_site(piece, site, site >= last_slice, rows,
                       (hg_complex(*)[9])(links + site * HG_COMPLEX_PER_SITE), tally);
}

static bool breaks_earlier(const hg_link_tally *a, const hg_link_tally *b) {
    for (int axis = 3; axis >= 0; axis--)
        if (a->site[axis] != b->site[axis])
            return a->site[axis] < b->site[axis];
    return a->direction < b->direction;
}

void hg_add_tally(const hg_link_tally *part, hg_link_tally *tally) {
    const hg_link_tally before = *tally;
    if (part->has_broken && (!before.has_broken || breaks_earlier(part, &before)))
        *tally = *part;
    tally->trace = before.trace + part->trace;
    tally->negated = before.negated + part->negated;
    tally->zero = before.zero + part->zero;
    tally->worst = HG_MAX(before.worst, part->worst);
}

void hg_condition_links(const hg_grid *piece, int rows, hg_complex *links, hg_link_tally *tally) {
    const int64_t runs = hg_run_count(piece);
#pragma omp parallel
    {
        hg_link_tally part = {0};
#pragma omp for schedule(static) nowait
        for (int64_t index = 0; index < runs; index++)
            hg_condition_run(piece, hg_run_at(piece, index), rows, links, &part);
#pragma omp critical(hg_gauge_tally)
        hg_add_tally(&part, tally);
    }
}

static hg_status fail_on_link(hg_context *context, const hg_link_tally *tally) {
    const int *site = tally->site;
    const char direction = "xyzt"[tally->direction];
    const double norm = tally->square_norm;
    if (!isfinite(norm) || norm == 0)
        return hg_fail(context, HG_BAD_INPUT,
                       "the %c link of site %d %d %d %d %s. The file is corrupt", direction,
                       site[0], site[1], site[2], site[3],
                       norm == 0 ? "is zero, so not in SU(3)" : "holds NaN or infinity");
    return hg_fail(context, HG_BAD_INPUT,
                   "the %c link of site %d %d %d %d is not in SU(3): it is off by %.2g, and the "
                   "limit is %g. The file is corrupt, or holds another kind of field",
                   direction, site[0], site[1], site[2], site[3], tally->deviation,
                   HG_MAX_LINK_DEVIATION);
}

hg_status hg_judge_links(const hg_comm *comm, const hg_link_tally *tally, hg_gauge_file *file,
                         double *link_trace) {
    HG_TRY(hg_agree(comm, tally->has_broken ? fail_on_link(comm->context, tally) : HG_OK));
    const double sites = (double)hg_volume(file->size);
    double sums[] = {tally->trace / 12 / sites, tally->negated, tally->zero};
    file->deviation = tally->worst;
    HG_TRY(hg_sum(comm, sums, HG_COUNT_OF(sums)));
    HG_TRY(hg_allreduce(comm, &file->deviation, 1, MPI_DOUBLE, MPI_MAX));

    const double slice = sites / file->size[3];
    *link_trace = sums[0];
    file->had_antiperiodic_sign = sums[1] == slice;
    file->has_open_boundary = sums[2] == slice;
    if (sums[1] + sums[2] > 0 && !file->had_antiperiodic_sign && !file->has_open_boundary)
        return hg_fail(comm->context, HG_BAD_INPUT,
                       "of the %.0f time links on the last slice, %.0f are zero and %.0f carry a "
                       "sign; a boundary needs all or none. The file is corrupt",
                       slice, sums[2], sums[1]);
    return HG_OK;
}
