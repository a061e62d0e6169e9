/* LU with partial pivoting, and the solve that may follow it. */
#ifndef HG_BATCHED_GPU_LU_CUH
#define HG_BATCHED_GPU_LU_CUH

#include "batched/gpu/elimination.cuh"
#include "batched/gpu/solve.cuh"

namespace batched {

template <class T, class S> struct LuScratch : Mailbox<T, S> {
    static constexpr bool INVERTS = false;

    Exchanges<S::N> exchanges;

    HG_DEVICE_INLINE void record(int k, const Pivot<T> &pivot) {
        exchanges.pivots[k] = (unsigned char)pivot.position;
    }
};

template <class T, class S> struct Lu {
    using Memory = Stage<T, S, Square<T>, LuScratch<T, S>>;
    using Matrix = Elimination<T, S, LuScratch<T, S>>;

    HG_SITE void run(const Team<S> &team, const Memory &stage, const hg_batched_job &job) {
        const int n = job.a.rows;
        const Square<T> tile = stage.tile();
        stage.load();
        factor(team, stage.scratch(), tile, n);
        stage.store();
        stage.scratch().exchanges.store(team, job);
        store_info(team, job, [&](int k) { return magnitude(tile(k, k)) == 0; });
        Substitution<T, S, Square<T>, false, 1>(team, tile, n)
            .solve(job.b, stage.scratch().exchanges.pivots);
    }

    template <int Slot> HG_SITE void eliminate_from(Matrix &matrix, int offset) {
        HG_ROLLED
        for (int owner = max(0, offset - Slot * S::Q); owner < S::Q; owner++)
            matrix.template step<Slot>(Slot * S::Q + owner - offset, S::Q == 1 ? 0 : owner);
        if constexpr (Slot + 1 < S::COLUMNS)
            eliminate_from<Slot + 1>(matrix, offset);
    }

    /* The last column is in the last slot, so a smaller matrix skips the costliest steps. */
    HG_SITE void factor(const Team<S> &team, LuScratch<T, S> &scratch, Square<T> tile, int n) {
        const int offset = S::COLUMNS * S::Q - n;
        Matrix matrix(team, scratch, tile, n, offset);
        eliminate_from<0>(matrix, offset);
        team.synchronize();
        HG_UNROLL
        for (int r = 0; r < S::ROWS; r++) {
            T *const row = &tile(matrix.positions[r], team.q - offset);
            HG_UNROLL
            for (int c = 0; c < S::COLUMNS; c++)
                if (matrix.positions[r] >= 0 && c * S::Q + team.q >= offset)
                    row[c * S::Q] = matrix.a[r][c];
        }
        team.synchronize();
    }
};

} // namespace batched

#endif
