/* Forward and back substitution. A group keeps one right-hand side in registers, and reads the
 * factors from a tile; the Q groups of a matrix take different right-hand sides. */
#ifndef HG_BATCHED_GPU_SOLVE_CUH
#define HG_BATCHED_GPU_SOLVE_CUH

#include "batched/gpu/tiles.cuh"

namespace batched {

/* Unrolls all steps, so that each factor lies at a fixed distance from a pointer. The tile must be
 * Padded, since the last steps read beyond the matrix. */
constexpr int FULLY = 0;
template <class S> constexpr int STEPS_AT_ONCE = S::P < 16 ? 1 : S::N <= 64 ? 4 : 8;

/* Solves with L L^H if `Hermitian`, else with L U. `Unrolled` trades code size for latency. */
template <class T, class S, class Tile, bool Hermitian, int Unrolled> struct Substitution {
    static constexpr int P = S::P, ROWS = S::ROWS;
    /* Large matrices are few to a multiprocessor, so they read several steps' factors at once. */
    static constexpr int TOGETHER = Unrolled == FULLY           ? STEPS_AT_ONCE<S>
                                    : S::N > 64 && Unrolled > 1 ? 2 * Unrolled
                                                                : 1;
    static constexpr int GROUPS_UNROLLED = TOGETHER > 1 || Unrolled == FULLY ? 1 : Unrolled;
    static_assert(P % TOGETHER == 0);

    const Team<S> &team;
    const Tile factors;
    const int n;
    T reciprocals[ROWS]; /* of the diagonal */
    T x[ROWS];

    HG_DEVICE_INLINE Substitution(const Team<S> &owner, Tile tile, int order)
        : team(owner), factors(tile), n(order) {
    }

    /* `pivots` count from 0, and are unused if `Hermitian`. */
    HG_DEVICE_INLINE void solve(const hg_batch &b, const unsigned char *pivots) {
        const int first_of_warp = S::SPANS_WARPS ? team.warp : 0;
        if (first_of_warp >= b.columns)
            return;
        int sources[ROWS];
        HG_UNROLL
        for (int r = 0; r < ROWS; r++) {
            sources[r] = row(r);
            const T diagonal = factors(clamped_row(r), clamped_row(r));
            reciprocals[r] =
                Hermitian ? from_real<T>(Divisor<RealOf<T>>::of(real_part(diagonal)).reciprocal())
                          : Divisor<T>::of(diagonal).reciprocal();
        }
        if constexpr (!Hermitian)
            undo_exchanges(pivots, sources);

        HG_ROLLED
        for (int done = 0; done < b.columns - first_of_warp; done += S::Q) {
            const bool is_wanted = team.has_matrix() && done + team.q < b.columns;
            T *const column = (T *)b.data + team.matrix() * b.stride + done + team.q;
            HG_UNROLL
            for (int r = 0; r < ROWS; r++)
                x[r] = is_wanted && row(r) < n ? column[(int64_t)sources[r] * b.leading] : T{};
            hg_warp_synchronize(); /* other lanes overwrite what this one has read */
            forward();
            backward();
            HG_UNROLL
            for (int r = 0; r < ROWS; r++)
                if (is_wanted && row(r) < n)
                    column[(int64_t)row(r) * b.leading] = over_diagonal(r);
        }
    }

  private:
    HG_DEVICE_INLINE int row(int r) const {
        return r * P + team.p;
    }

    /* Rows beyond the matrix repeat its last, which spares the loops a test. */
    HG_DEVICE_INLINE int clamped_row(int r) const {
        return min(row(r), n - 1);
    }

    HG_DEVICE_INLINE T over_diagonal(int r) const {
        if constexpr (Hermitian)
            return x[r] * real_part(reciprocals[r]);
        else
            return x[r] * reciprocals[r];
    }

    HG_DEVICE_INLINE void undo_exchanges(const unsigned char *pivots, int (&rows)[ROWS]) const {
#pragma unroll Unrolled
        for (int k = n - 1; k >= 0; k--) {
            const int other = pivots[k];
            HG_UNROLL
            for (int r = 0; r < ROWS; r++)
                rows[r] = rows[r] == k ? other : rows[r] == other ? k : rows[r];
        }
    }

    /* The steps from `first` on, which lie in `slot`, or those steps in reverse. */
    template <bool Backward> HG_DEVICE_INLINE void take_steps(int slot, int first) {
        const auto is_reached = [&](int r) { return Backward ? r <= slot : r >= slot; };
        T columns[TOGETHER][ROWS];
        HG_UNROLL
        for (int i = 0; i < TOGETHER; i++) {
            const int k = TOGETHER == 1 || Unrolled == FULLY ? first + i : min(first + i, n - 1);
            HG_UNROLL
            for (int r = 0; r < ROWS; r++)
                if (is_reached(r))
                    columns[i][r] = Hermitian && Backward ? conjugate(factors(k, clamped_row(r)))
                                                          : factors(clamped_row(r), k);
        }
        HG_UNROLL
        for (int step = 0; step < TOGETHER; step++) {
            const int i = Backward ? TOGETHER - 1 - step : step;
            const int k = first + i;
            const T known = from_lane<P>(Hermitian || Backward ? over_diagonal(slot) : x[slot], k);
            HG_UNROLL
            for (int r = 0; r < ROWS; r++) {
                const bool is_pending = Backward
                                            ? (TOGETHER == 1 || k < n) && (r < slot || row(r) < k)
                                            : r > slot || row(r) > k;
                if (is_reached(r) && is_pending)
                    x[r] = minus_product(x[r], columns[i][r], known);
            }
        }
    }

    HG_DEVICE_INLINE void forward() {
        HG_UNROLL
        for (int slot = 0; slot < ROWS; slot++) {
            if constexpr (Unrolled == FULLY) {
                HG_UNROLL
                for (int k = slot * P; k < HG_MIN(S::N - 1, (slot + 1) * P); k += TOGETHER)
                    if (k < n - 1)
                        take_steps<false>(slot, k);
            } else {
#pragma unroll GROUPS_UNROLLED
                for (int k = slot * P; k < min(n - 1, (slot + 1) * P); k += TOGETHER)
                    take_steps<false>(slot, k);
            }
            if constexpr (Hermitian)
                x[slot] = over_diagonal(slot);
        }
    }

    /* Leaves x still to be divided by the diagonal. */
    HG_DEVICE_INLINE void backward() {
        HG_UNROLL
        for (int slot = ROWS - 1; slot >= 0; slot--) {
            const int least = HG_MAX(TOGETHER == 1 ? 1 : 0, slot * P);
            if constexpr (Unrolled == FULLY) {
                HG_UNROLL
                for (int k = HG_MIN(S::N, (slot + 1) * P) - 1 & -TOGETHER; k >= least;
                     k -= TOGETHER)
                    if (k < n)
                        take_steps<true>(slot, k);
            } else {
#pragma unroll GROUPS_UNROLLED
                for (int k = min(n, (slot + 1) * P) - 1 & -TOGETHER; k >= least; k -= TOGETHER)
                    take_steps<true>(slot, k);
            }
        }
    }
};

/* The row exchanges of one matrix, counted from 0. */
template <int N> struct Exchanges {
    unsigned char pivots[N];

    /* Values out of range are clamped, so that bad pivots cannot reach another matrix. */
    template <class S> HG_DEVICE_INLINE void load(const Team<S> &team, const hg_batched_job &job) {
        const int n = job.a.rows;
        for (int k = team.q * S::P + team.p; k < n; k += S::P * S::Q) {
            const int pivot = team.has_matrix() ? job.pivots[team.matrix() * n + k] : 1;
            pivots[k] = (unsigned char)(min(max(pivot, 1), n) - 1);
        }
    }

    template <class S>
    HG_DEVICE_INLINE void store(const Team<S> &team, const hg_batched_job &job) const {
        const int n = job.a.rows;
        HG_UNROLL
        for (int done = 0; done < N; done += S::P * S::Q) {
            const int k = done + team.q * S::P + team.p;
            if (k < n && team.has_matrix())
                job.pivots[team.matrix() * n + k] = pivots[k] + 1;
        }
    }
};

template <class T, class S, class Tile, bool Hermitian> struct SolveKernel {
    using Memory = Stage<T, S, Tile, Exchanges<Hermitian ? 1 : S::N>>;

    HG_SITE void run(const Team<S> &team, const Memory &stage, const hg_batched_job &job) {
        if constexpr (!Hermitian)
            stage.scratch().load(team, job);
        if (S::MATRICES == 1 && team.thread < job.a.rows)
            hg_prefetch((T *)job.b.data + team.first * job.b.stride +
                        (int64_t)team.thread * job.b.leading);
        stage.load();
        Substitution<T, S, Tile, Hermitian,
                     Hermitian    ? FULLY
                     : S::P >= 16 ? 4
                                  : 1>(team, stage.tile(), job.a.rows)
            .solve(job.b, stage.scratch().pivots);
    }
};

template <class T, class S> using LuSolve = SolveKernel<T, S, Square<T>, false>;
template <class T, class S>
using CholeskySolve = SolveKernel<T, S, Padded<RowTriangle<T>, STEPS_AT_ONCE<S>>, true>;

} // namespace batched

#endif
