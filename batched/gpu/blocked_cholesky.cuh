/* Left-looking Cholesky in shared memory, by one warp. With K for all the columns before a panel,
 *
 *   A(below, panel) -= L(below, K) L(panel, K)^H
 *
 * is made on tensor cores, and the panel is then factored in registers. */
#ifndef HG_BATCHED_GPU_BLOCKED_CHOLESKY_CUH
#define HG_BATCHED_GPU_BLOCKED_CHOLESKY_CUH

#include "batched/gpu/cholesky.cuh"
#include "batched/gpu/panels.cuh"

namespace batched {

template <class T, class S> struct BlockedCholesky {
    using Lower = Panels<T, S::N, Part::LOWER>;
    using Memory = Stage<T, S, Lower, char>;
    static_assert(S::WARPS == 1);

    HG_SITE void run(const Team<S> &team, const Memory &stage, const hg_batched_job &job) {
        if constexpr (HG_DOUBLE_TENSOR_CORES) {
            const Lower lower = stage.tile();
            lower.load(team, job.a);
            HG_ROLLED
            for (int panel = 0; panel * PANEL < lower.n; panel++) {
                HG_ROLLED
                for (int top = panel * PANEL; panel > 0 && top < lower.n; top += TOGETHER * PANEL)
                    subtract_products<TOGETHER>(lower, panel, top);
                factor_panel<S::ROWS>(lower, panel);
            }
            lower.store(team, job.a);
            store_info(team, job, [&](int k) { return !(real_part(lower(k, k)) > 0); });
            Substitution<T, S, Lower, true, 1>(team, lower, lower.n).solve(job.b, nullptr);
        }
    }

  private:
    static constexpr int TOGETHER = HG_MIN(4, S::N / PANEL - 1);
    static constexpr int TILE_PAIRS = PANEL * PAIRS;

    /* For up to so many tiles from row `top` down, whose sums do not wait for each other. */
    template <int Tiles> HG_SITE void subtract_products(Lower lower, int panel, int top) {
        if constexpr (Tiles > 1)
            if (top + (Tiles - 1) * PANEL >= lower.n)
                return subtract_products<Tiles - 1>(lower, panel, top);
        const TileLane lane;
        Fragment<T> sums[Tiles] = {};
#pragma unroll 2
        for (int j = 0; j < panel; j++) {
            const Pair<T> *const column = &lower.pair(j, lane.line, lane.pair / 2);
            const Pair<T> own = column[panel * TILE_PAIRS];
            const auto right = Fragment<T>::of(conjugate(own.first), conjugate(own.second));
            HG_UNROLL
            for (int i = 0; i < Tiles; i++)
                sums[i].add_product(column[top * PAIRS + i * TILE_PAIRS].fragment(), right);
        }
        hg_warp_synchronize();
        Pair<T> *const targets = &lower.pair(panel, top + lane.line, lane.pair / 2);
        HG_UNROLL
        for (int i = 0; i < Tiles; i++) {
            if (top + i * PANEL + lane.line >= lower.n)
                continue;
            const Pair<T> before = targets[i * TILE_PAIRS];
            targets[i * TILE_PAIRS] = {before.first - sums[i][0], before.second - sums[i][1]};
        }
        hg_warp_synchronize();
    }

    template <int Rows> HG_SITE void factor_panel(Lower lower, int panel) {
        const int first = panel * PANEL;
        if constexpr (Rows > 1)
            if (first + (Rows - 1) * HG_WARP >= lower.n)
                return factor_panel<Rows - 1>(lower, panel);
        const int lane = (int)(threadIdx.x % HG_WARP);
        T a[Rows][PANEL];
        HG_UNROLL
        for (int r = 0; r < Rows; r++)
            lower.load_row(panel, min(first + r * HG_WARP + lane, lower.n - 1), a[r]);
        HG_UNROLL
        for (int k = 0; k < PANEL; k++) {
            const Root<RealOf<T>> pivot(from_lane<HG_WARP>(real_part(a[0][k]), k));
            HG_UNROLL
            for (int r = 0; r < Rows; r++)
                a[r][k] = a[r][k] * pivot.reciprocal;
            HG_UNROLL
            for (int c = k + 1; c < PANEL; c++) {
                const T mirrored = conjugate(from_lane<HG_WARP>(a[0][k], c));
                HG_UNROLL
                for (int r = 0; r < Rows; r++)
                    a[r][c] = minus_product(a[r][c], a[r][k], mirrored);
            }
            a[0][k] = lane == k ? from_real<T>(pivot.root) : a[0][k];
        }
        hg_warp_synchronize();
        HG_UNROLL
        for (int r = 0; r < Rows; r++)
            if (first + r * HG_WARP + lane < lower.n)
                lower.store_row(panel, first + r * HG_WARP + lane, a[r]);
        hg_warp_synchronize();
    }
};

} // namespace batched

#endif
