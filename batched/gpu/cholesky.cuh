/* Right-looking Cholesky in registers, after Kurzak et al. (2015). A finished column goes straight
 * to its place in the tile, from where the other threads read it.
 *
 * Threads count rows and columns back from the last. Which slots lie above the diagonal is then
 * known at compile time whatever the order, and a smaller matrix skips the costliest steps. */
#ifndef HG_BATCHED_GPU_CHOLESKY_CUH
#define HG_BATCHED_GPU_CHOLESKY_CUH

#include "batched/gpu/solve.cuh"

namespace batched {

template <class Real> struct Root {
    Real root; /* x itself where that is not positive, as LAPACK leaves it */
    Real reciprocal;

    HG_DEVICE_INLINE explicit Root(Real x) : reciprocal(rsqrt(x)) {
        const Real guess = x * reciprocal;
        root = x > 0 ? fma(fma(-guess, guess, x), reciprocal * (Real)0.5, guess) : x;
    }
};

template <class T, class S> struct Cholesky {
    static constexpr int P = S::P, Q = S::Q, ROWS = S::ROWS, COLUMNS = S::COLUMNS;

    /* Slots that straddle the diagonal read up to P + Q scalars before a column, and ignore them.
     */
    using Memory = Stage<T, S, Triangle<T>, char, P + Q>;
    using Registers = T[ROWS][COLUMNS];

    HG_SITE void run(const Team<S> &team, const Memory &stage, const hg_batched_job &job) {
        const int n = job.a.rows;
        const Triangle<T> tile = stage.tile();
        stage.load();
        Registers a;
        read_tile(team, tile, a);
        team.synchronize();
        HG_UNROLL
        for (int slot = COLUMNS - 1; slot >= 0; slot--) {
            HG_ROLLED
            for (int owner = min(Q, n - slot * Q) - 1; owner >= 0; owner--)
                step(team, tile, a, slot, Q == 1 ? 0 : owner);
        }
        stage.store();
        store_info(team, job, [&](int k) { return !(real_part(tile(k, k)) > 0); });
        Substitution<T, S, Triangle<T>, true, 1>(team, tile, n).solve(job.b, nullptr);
    }

  private:
    /* Whether row slot r reaches the diagonal of column slot c, or lies below it. */
    HG_SITE constexpr bool is_needed(int r, int c) {
        return r * P < (c + 1) * Q;
    }

    HG_SITE void read_tile(const Team<S> &team, Triangle<T> tile, Registers &a) {
        const int last = tile.n - 1;
        HG_UNROLL
        for (int c = 0; c < COLUMNS; c++) {
            const T *const bottom = &tile(last - team.p, max(last - c * Q - team.q, 0));
            HG_UNROLL
            for (int r = 0; r < ROWS; r++)
                if (is_needed(r, c))
                    a[r][c] = c * Q <= last ? bottom[-r * P] : T{};
        }
    }

    HG_SITE void step(const Team<S> &team, Triangle<T> tile, Registers &a, int slot, int owner) {
        const int last = tile.n - 1;
        const int back = slot * Q + owner;
        T *const bottom = &tile(last, last - back);
        T column[ROWS];
        if (team.shares_warp_with(owner))
            finish_column(team, a, slot, owner, bottom, column);
        team.synchronize();
        HG_UNROLL
        for (int r = 0; r < ROWS; r++)
            if (Q > 1 && is_needed(r, slot))
                column[r] = bottom[-r * P - team.p];
        HG_UNROLL
        for (int c = Q == 1 ? slot - 1 : slot; c >= 0; c--) {
            const T mirrored = conjugate(bottom[-c * Q - team.q]);
            HG_UNROLL
            for (int r = 0; r < ROWS; r++)
                if (is_needed(r, c))
                    a[r][c] = minus_product(a[r][c], column[r], mirrored);
        }
    }

    HG_SITE void finish_column(const Team<S> &team, const Registers &a, int slot, int owner,
                               T *bottom, T (&column)[ROWS]) {
        const int back = slot * Q + owner;
        RealOf<T> diagonal = real_part(a[slot * Q / P][slot]);
        HG_UNROLL
        for (int r = slot * Q / P + 1; r < ROWS; r++) {
            if (!is_needed(r, slot))
                continue;
            const RealOf<T> candidate = real_part(a[r][slot]);
            diagonal = back >= r * P ? candidate : diagonal;
        }
        const Root<RealOf<T>> pivot(from_lane<P>(diagonal, back));
        HG_UNROLL
        for (int r = 0; r < ROWS; r++) {
            if (!is_needed(r, slot))
                continue;
            column[r] = a[r][slot] * pivot.reciprocal;
            if (team.q == owner && r * P + team.p < back)
                bottom[-r * P - team.p] = column[r];
        }
        if (team.q == owner && team.p == 0)
            bottom[-back] = from_real<T>(pivot.root);
    }
};

} // namespace batched

#endif
