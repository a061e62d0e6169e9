/* One pass per axis. A thread gathers a tile of lines into its cache, has FFTW transform them, and
 * scatters the result. FFTW then sees only contiguous, aligned lines, for which its estimated plans
 * are good, and never the large power-of-two strides that defeat the cache. */
#include "fft3d/local.h"

#include <fftw3.h>
#include <omp.h>
#include <string.h>

enum { TILE_BYTES = 128 * 1024, MAX_TILE_LINES = 32, CACHE_LINE_BYTES = 64, PREFETCH_AHEAD = 8 };

/* The lines along one axis of a transform, as `groups` of `lines` neighbours. */
typedef struct {
    int64_t length, groups, lines;
    int64_t stride; /* elements between a line's points; if not 1, neighbours are 1 apart */
    bool is_real;
    int64_t line_bytes[2], line_distance[2]; /* of contiguous lines: read, and written */
    int64_t tile_lines, tile_pitch;          /* the pitch is in bytes */
    void *fftw;
} pass;

typedef struct {
    hg_local_shape shape;
    pass passes[3];
    int pass_count, threads;
    int64_t complex_bytes;
    int64_t items, item_bytes[2]; /* independent transforms that follow one another */
    int64_t tile_bytes;
} fftw_passes;

static void describe_pass(const fftw_passes *plan, int axis, pass *p) {
    const hg_local_shape *shape = &plan->shape;
    const int last = shape->rank - 1;
    const bool has_reals = shape->real_pitch > 0;
    const int64_t row = has_reals ? shape->lengths[last] / 2 + 1 : shape->lengths[last];
    int64_t before = 1;
    int64_t after = 1;
    for (int i = 0; i < axis; i++)
        before *= shape->lengths[i];
    for (int i = axis + 1; i <= last; i++)
        after *= i == last ? row : shape->lengths[i];

    *p = (pass){.length = shape->lengths[axis],
                .stride = after * shape->stride,
                .is_real = has_reals && axis == last};
    p->groups = shape->stride > 1 ? before * after : p->stride > 1 ? before : 1;
    p->lines = shape->stride > 1 ? shape->count : p->stride > 1 ? after : before;
    const int64_t complex_line = (p->is_real ? row : p->length) * plan->complex_bytes;
    for (int side = 0; side < 2; side++) {
        const bool reals = p->is_real && side == shape->backward;
        p->line_bytes[side] = reals ? p->length * plan->complex_bytes / 2 : complex_line;
        p->line_distance[side] = reals ? shape->real_pitch * plan->complex_bytes / 2 : complex_line;
    }
    /* An odd number of cache lines, so that a tile's lines fall into different sets. */
    p->tile_pitch = (HG_CEIL_DIV(complex_line, CACHE_LINE_BYTES) | 1) * CACHE_LINE_BYTES;
}

static void *plan_tile(const fftw_passes *plan, const pass *p, void *in, void *out) {
    const bool backward = plan->shape.backward;
    const ptrdiff_t pitch = p->tile_pitch / plan->complex_bytes;
    const fftw_iodim64 line = {p->length, 1, 1};
    const fftw_iodim64 tile = {p->tile_lines, p->is_real && !backward ? 2 * pitch : pitch,
                               p->is_real && backward ? 2 * pitch : pitch};
    const int sign = backward ? FFTW_BACKWARD : FFTW_FORWARD;
    const unsigned flags = FFTW_ESTIMATE;
    if (plan->shape.precision == HG_DOUBLE) {
        if (!p->is_real)
            return fftw_plan_guru64_dft(1, &line, 1, &tile, in, out, sign, flags);
        return backward ? fftw_plan_guru64_dft_c2r(1, &line, 1, &tile, in, out, flags)
                        : fftw_plan_guru64_dft_r2c(1, &line, 1, &tile, in, out, flags);
    }
    if (!p->is_real)
        return fftwf_plan_guru64_dft(1, &line, 1, &tile, in, out, sign, flags);
    return backward ? fftwf_plan_guru64_dft_c2r(1, &line, 1, &tile, in, out, flags)
                    : fftwf_plan_guru64_dft_r2c(1, &line, 1, &tile, in, out, flags);
}

static void transform_tile(const fftw_passes *plan, const pass *p, void *in, void *out) {
    const bool is_double = plan->shape.precision == HG_DOUBLE;
    if (!p->is_real)
        is_double ? fftw_execute_dft(p->fftw, in, out) : fftwf_execute_dft(p->fftw, in, out);
    else if (plan->shape.backward)
        is_double ? fftw_execute_dft_c2r(p->fftw, in, out)
                  : fftwf_execute_dft_c2r(p->fftw, in, out);
    else
        is_double ? fftw_execute_dft_r2c(p->fftw, in, out)
                  : fftwf_execute_dft_r2c(p->fftw, in, out);
}

static void describe_passes(fftw_passes *plan) {
    const hg_local_shape *shape = &plan->shape;
    const bool reals_last = shape->backward && shape->real_pitch > 0;
    for (int i = 0; i < shape->rank; i++) {
        pass *p = &plan->passes[plan->pass_count];
        describe_pass(plan, reals_last ? i : shape->rank - 1 - i, p);
        const bool is_only_pass = plan->pass_count == 0 && i == shape->rank - 1;
        plan->pass_count += p->length > 1 || p->is_real || is_only_pass;
    }
    plan->items = shape->stride == 1 ? shape->count : 1;
    pass rows;
    describe_pass(plan, shape->rank - 1, &rows);
    for (int side = 0; side < 2; side++)
        plan->item_bytes[side] = rows.lines * rows.line_distance[side];
    if (plan->pass_count == 1 && plan->passes[0].stride == 1) {
        plan->passes[0].lines *= plan->items;
        plan->items = 1;
    }
}

static hg_status create(hg_pool *pool, const hg_local_shape *shape, void **made,
                        size_t *work_bytes) {
    fftw_passes *plan = NULL;
    HG_TRY(HG_ALLOCATE(pool, HG_HOST, plan, 1));
    *made = plan;
    *plan = (fftw_passes){.shape = *shape,
                          .threads = omp_get_max_threads(),
                          .complex_bytes = 2 * (int64_t)hg_real_bytes(shape->precision)};
    describe_passes(plan);
    for (int i = 0; i < plan->pass_count; i++) {
        pass *p = &plan->passes[i];
        const int64_t most = HG_MAX(HG_MIN(TILE_BYTES / p->tile_pitch + 1, MAX_TILE_LINES), 1);
        p->tile_lines = HG_CEIL_DIV(p->lines, HG_CEIL_DIV(p->lines, most));
        plan->tile_bytes = HG_MAX(plan->tile_bytes, p->tile_lines * p->tile_pitch);
    }
    *work_bytes = 2 * (size_t)plan->tile_bytes * (size_t)plan->threads;

    /* Estimating leaves the arrays untouched: they only show FFTW the alignment. */
    _Alignas(CACHE_LINE_BYTES) char samples[2][CACHE_LINE_BYTES];
    for (int i = 0; i < plan->pass_count; i++) {
        pass *p = &plan->passes[i];
        p->fftw = plan_tile(plan, p, samples[0], samples[1]);
        if (!p->fftw)
            return hg_fail(pool->context, HG_SYSTEM, "FFTW cannot plan a transform of length %lld",
                           (long long)p->length);
    }
    return HG_OK;
}

/* Between interleaved lines in `array` and contiguous ones in `tile`. */
HG_SITE void transpose(const pass *p, char *array, char *tile, int64_t lines, int64_t bytes,
                       bool gather) {
    const int64_t step = p->stride * bytes;
    const int64_t pitch = p->tile_pitch;
    const int64_t length = p->length;
    for (int64_t point = 0; point < length; point++, array += step, tile += bytes) {
        for (int64_t at = 0; point + PREFETCH_AHEAD < length && at < lines * bytes;
             at += CACHE_LINE_BYTES)
            __builtin_prefetch(array + PREFETCH_AHEAD * step + at);
        for (int64_t line = 0; line < lines; line++) {
            if (gather)
                memcpy(tile + line * pitch, array + line * bytes, (size_t)bytes);
            else
                memcpy(array + line * bytes, tile + line * pitch, (size_t)bytes);
        }
    }
}

HG_SITE void move_tile(const fftw_passes *plan, const pass *p, char *array, char *tile,
                       int64_t lines, bool gather) {
    if (p->stride > 1 && plan->shape.precision == HG_DOUBLE) {
        transpose(p, array, tile, lines, sizeof(hg_complex), gather);
    } else if (p->stride > 1) {
        transpose(p, array, tile, lines, sizeof(hg_complex_float), gather);
    } else {
        for (int64_t line = 0; line < lines; line++) {
            char *outside = array + line * p->line_distance[!gather];
            char *inside = tile + line * p->tile_pitch;
            memcpy(gather ? inside : outside, gather ? outside : inside,
                   (size_t)p->line_bytes[!gather]);
        }
    }
}

static int64_t tiles_of(const pass *p) {
    return p->groups * HG_CEIL_DIV(p->lines, p->tile_lines);
}

static void run_tile(const fftw_passes *plan, const pass *p, int64_t index, char *from, char *to,
                     char *work) {
    const int64_t per_group = HG_CEIL_DIV(p->lines, p->tile_lines);
    const int64_t group = index / per_group;
    const int64_t first = index % per_group * p->tile_lines;
    const int64_t lines = HG_MIN(p->lines - first, p->tile_lines);
    if (p->stride > 1) {
        const int64_t spacing = plan->shape.stride > 1 ? plan->shape.stride : p->stride;
        const int64_t inner = p->stride / spacing;
        const int64_t start =
            group / inner * p->length * p->stride + group % inner * spacing + first;
        from += start * plan->complex_bytes;
        to += start * plan->complex_bytes;
    } else {
        from += first * p->line_distance[0];
        to += first * p->line_distance[1];
    }
    char *in = work + 2 * plan->tile_bytes * omp_get_thread_num();
    char *out = in + plan->tile_bytes;
    move_tile(plan, p, from, in, lines, true);
    memset(in + lines * p->tile_pitch, 0, (size_t)((p->tile_lines - lines) * p->tile_pitch));
    transform_tile(plan, p, in, out);
    move_tile(plan, p, to, out, lines, false);
}

/* Called by one thread, or by all of a team, which then share each pass's tiles. */
static void run_item(const fftw_passes *plan, int64_t item, char *from, char *to, char *work,
                     bool as_team) {
    from += item * plan->item_bytes[0];
    to += item * plan->item_bytes[1];
    const bool reals_last = plan->shape.backward && plan->shape.real_pitch > 0;
    for (int i = 0; i < plan->pass_count; i++) {
        const pass *p = &plan->passes[i];
        char *target = reals_last && !p->is_real ? from : to;
        if (as_team) {
#pragma omp for schedule(static)
            for (int64_t tile = 0; tile < tiles_of(p); tile++)
                run_tile(plan, p, tile, from, target, work);
        } else {
            for (int64_t tile = 0; tile < tiles_of(p); tile++)
                run_tile(plan, p, tile, from, target, work);
        }
        from = target;
    }
}

static hg_status run(void *made, const void *from, void *to, void *work) {
    const fftw_passes *plan = made;
    if (plan->items >= 4 * (int64_t)plan->threads || plan->items % plan->threads == 0) {
#pragma omp parallel for schedule(static) num_threads(plan->threads)
        for (int64_t item = 0; item < plan->items; item++)
            run_item(plan, item, (char *)from, to, work, false);
    } else {
#pragma omp parallel num_threads(plan->threads)
        for (int64_t item = 0; item < plan->items; item++)
            run_item(plan, item, (char *)from, to, work, true);
    }
    return HG_OK;
}

static void destroy(void *made) {
    const fftw_passes *plan = made;
    for (int i = 0; plan && i < plan->pass_count && plan->passes[i].fftw; i++) {
        if (plan->shape.precision == HG_DOUBLE)
            fftw_destroy_plan(plan->passes[i].fftw);
        else
            fftwf_destroy_plan(plan->passes[i].fftw);
    }
}

hg_local_library hg_local_fftw(void) {
    return (hg_local_library){create, run, destroy};
}
