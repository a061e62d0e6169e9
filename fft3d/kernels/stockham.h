/* The pass of fft3d/lines.h. Stockham's stages go back and forth between two tiles, and leave the
 * modes in order. Neighbouring threads take neighbouring points.
 *
 * 2m reals are transformed as m complex numbers. With that result Z, and w = exp(-i pi / m),
 *
 *     X_k = (Z_k + conj Z_(m-k)) / 2 - i w^k (Z_k - conj Z_(m-k)) / 2. */
#ifndef HG_FFT3D_KERNELS_STOCKHAM_H
#define HG_FFT3D_KERNELS_STOCKHAM_H

#include "fft3d/kernels/tiles.h"
#include "fft3d/lines.h"

/* One thread's line, and its share of that line's butterflies and modes. */
typedef struct {
    number *tiles; /* two, one after the other */
    int first, step;
} line_share;

/* After an even first radix, a gap behind each butterfly spreads the stores over the banks. */
HG_INLINE int first_gap(const hg_line_pass *pass) {
    return 1 - hg_radix(pass->radices, 0) % 2;
}

HG_INLINE int first_tile_length(const hg_line_pass *pass) {
    return pass->length + first_gap(pass) * (pass->length / hg_radix(pass->radices, 0));
}

/* Points 2 j and 2 j + 1 of v in fft3d/kernels/fold.h, which has the even points of the line, and
 * then the odd ones in reverse. */
HG_SITE number load_folded(const real *line, int length, real odd_sign, int j) {
    const int first = HG_MIN(4 * j, 4 * (length - j) - 1);
    const int second = HG_MIN(4 * j + 2, 4 * (length - j) - 3);
    return make_number(line[first] * (first % 2 ? odd_sign : 1),
                       line[second] * (second % 2 ? odd_sign : 1));
}

HG_SITE void read_line(const hg_line_pass *pass, const void *line, line_share share, int radix) {
    const int butterflies = pass->length / radix;
    const hg_fold_axis *fold = &pass->folds[3];
    for (int b = share.first; b < butterflies; b += share.step) {
        number x[HG_LARGEST_RADIX];
        if (fold->length > 0) {
            HG_UNROLL
            for (int p = 0; p < radix; p++)
                x[p] = load_folded((const real *)line, pass->length, fold->is_sine ? -1 : 1,
                                   b + p * butterflies);
        } else if ((uintptr_t)line % sizeof(number) != 0) {
            HG_UNROLL
            for (int p = 0; p < radix; p++) {
                const real *pair = (const real *)line + 2 * (ptrdiff_t)(b + p * butterflies);
                x[p] = make_number(pair[0], pair[1]);
            }
        } else {
            HG_UNROLL
            for (int p = 0; p < radix; p++)
                x[p] = ((const number *)line)[b + p * butterflies];
        }
        HG_UNROLL
        for (int p = 0; p < radix; p++)
            x[p].im = pass->backward ? -x[p].im : x[p].im;
        butterfly(x, radix);
        HG_UNROLL
        for (int q = 0; q < radix; q++)
            share.tiles[b * (radix | 1) + q] = x[q];
    }
}

/* `done` is the product of the radices before this one, and `from` has a `gap` after each `done`
 * points. Roots are multiplied up, since a warp's loads of them would be scattered. */
HG_SITE void continue_line(const hg_line_pass *pass, line_share share, const number *from,
                           number *to, int done, int gap, int radix) {
    const int butterflies = pass->length / radix;
    const int groups = butterflies / done;
    for (int b = share.first; b < butterflies; b += share.step) {
        const int group = b / done;
        const int k = b - group * done;
        const int angle = k * groups << pass->is_real;
        number roots[HG_LARGEST_RADIX];
        number x[HG_LARGEST_RADIX];
        roots[1] = ((const number *)pass->roots)[angle];
        HG_UNROLL
        for (int p = 0; p < radix; p++) {
            x[p] = from[b + gap * group + p * (butterflies + gap * groups)];
            if (p > 1)
                roots[p] = times(roots[p / 2], roots[p - p / 2]);
            if (p > 0)
                x[p] = times(x[p], roots[p]);
        }
        butterfly(x, radix);
        HG_UNROLL
        for (int q = 0; q < radix; q++)
            to[(group * radix + q) * done + k] = x[q];
    }
}

/* Twice X_k. */
HG_SITE number untangle(const hg_line_pass *pass, const number *modes, int k) {
    const number own = modes[k < pass->length ? k : 0];
    number mirror = modes[k > 0 ? pass->length - k : 0];
    mirror.im = -mirror.im;
    return plus(plus(own, mirror),
                times(((const number *)pass->roots)[k], times_minus_i(minus(own, mirror))));
}

HG_SITE void write_line(const hg_line_pass *pass, line_share share, const number *modes,
                        const int64_t index[3], real scale, char *base) {
    const hg_line_target *target = pass->targets;
    const real imaginary_scale = pass->backward ? -scale : scale;
    for (int k = share.first; k < pass->length + pass->is_real;) {
        while (k >= target->end)
            target++;
        number *to = (number *)((target->to ? target->to : base) + target->offset) +
                     index[0] * target->strides[0] + index[1] * target->strides[1] +
                     index[2] * target->strides[2];
        for (const int end = target->end; k < end; k += share.step) {
            const number z = pass->is_real ? untangle(pass, modes, k) : modes[k];
            to[k] = make_number(z.re * scale, z.im * imaginary_scale);
        }
    }
}

/* A backward transform is the forward one between two conjugations. On a GPU, all threads of a
 * block call this. */
HG_SITE void transform_line(const hg_line_pass *pass, uint32_t line, const char *from, char *to,
                            line_share share) {
    const uint32_t plane = line / pass->extents[2];
    const uint32_t member = plane / pass->extents[1];
    int64_t index[3] = {member, plane - member * pass->extents[1], line - plane * pass->extents[2]};
    const int64_t start = index[0] * pass->from_strides[0] + index[1] * pass->from_strides[1] +
                          index[2] * pass->from_strides[2];
    const real *points = (const real *)(from + pass->from_offset) + start * (2 - pass->is_real);
    int radix = hg_radix(pass->radices, 0);
    WITH_CONSTANT_RADIX(radix, read_line, pass, points, share);

    number *full = share.tiles;
    number *empty = full + first_tile_length(pass);
    for (int stage = 1, done = radix; stage < pass->radices.count; stage++, done *= radix) {
        radix = hg_radix(pass->radices, stage);
        await_tile();
        WITH_CONSTANT_RADIX(radix, continue_line, pass, share, full, empty, done,
                            stage == 1 ? first_gap(pass) : 0);
        number *const filled = empty;
        empty = full;
        full = filled;
    }
    await_tile();
    double scale = pass->is_real ? pass->scale / 2 : pass->scale;
    index[1] = hg_folded_point(&pass->folds[1], index[1], &scale);
    index[2] = hg_folded_point(&pass->folds[2], index[2], &scale);
    write_line(pass, share, full, index, (real)scale, to);
}

#endif
