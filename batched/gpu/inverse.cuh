/* The inverse by Gauss-Jordan elimination with partial pivoting. */
#ifndef HG_BATCHED_GPU_INVERSE_CUH
#define HG_BATCHED_GPU_INVERSE_CUH

#include "batched/gpu/elimination.cuh"

namespace batched {

template <class T, class S> struct InverseScratch : Mailbox<T, S> {
    static constexpr bool INVERTS = true;

    T reciprocals[S::N];            /* of each step's pivot */
    unsigned char pivot_rows[S::N]; /* where each step's pivot row was at the start */

    HG_DEVICE_INLINE void record(int k, const Pivot<T> &pivot) {
        reciprocals[k] = pivot.divisor.reciprocal();
    }
};

template <class T, class S> struct Inverse {
    using Scratch = InverseScratch<T, S>;
    using Memory = Stage<T, S, Square<T>, Scratch>;
    using Matrix = Elimination<T, S, Scratch>;

    /* Rotating the columns keeps the current one in slot 0, so the code holds a single step. */
    HG_SITE void run(const Team<S> &team, const Memory &stage, const hg_batched_job &job) {
        const int n = job.a.rows;
        Scratch &scratch = stage.scratch();
        stage.load();
        Matrix matrix(team, scratch, stage.tile(), n, 0);
        const int steps = S::SPANS_WARPS ? n + 1 : n;
        HG_ROLLED
        for (int done = 0; done < steps; done += S::Q) {
            HG_ROLLED
            for (int owner = 0; owner < (S::Q == 1 ? 1 : min(S::Q, steps - done)); owner++)
                matrix.template step<0>(done + owner, owner);
            matrix.rotate();
        }
        write_tile(team, matrix, stage.tile(), HG_CEIL_DIV(steps, S::Q) % S::COLUMNS);
        stage.store();
        store_info(team, job, [&](int k) { return magnitude(scratch.reciprocals[k]) == 0; });
    }

    HG_SITE void write_tile(const Team<S> &team, const Matrix &matrix, Square<T> tile,
                            int rotations) {
        const int n = matrix.n;
        Scratch &scratch = matrix.scratch;
        HG_UNROLL
        for (int r = 0; r < S::ROWS; r++)
            if (team.q == 0 && matrix.positions[r] >= 0)
                scratch.pivot_rows[matrix.positions[r]] = (unsigned char)(r * S::P + team.p);
        team.synchronize();
        T reciprocals[S::ROWS];
        HG_UNROLL
        for (int r = 0; r < S::ROWS; r++)
            reciprocals[r] = scratch.reciprocals[max(matrix.positions[r], 0)];
        HG_UNROLL
        for (int c = 0; c < S::COLUMNS; c++) {
            const int k =
                (c + rotations - (c + rotations < S::COLUMNS ? 0 : S::COLUMNS)) * S::Q + team.q;
            const bool is_used = k < n;
            const int column = scratch.pivot_rows[is_used ? k : 0];
            HG_UNROLL
            for (int r = 0; r < S::ROWS; r++)
                if (is_used && matrix.positions[r] >= 0)
                    tile(matrix.positions[r], column) = matrix.a[r][c] * reciprocals[r];
        }
        team.synchronize();
    }
};

} // namespace batched

#endif
