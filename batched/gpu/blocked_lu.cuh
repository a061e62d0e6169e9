/* LU with partial pivoting in shared memory, in Crout's order (Dongarra et al., 1984). For each
 * panel of columns, with K for all the columns or rows before it:
 *
 *   A(below, panel) -= L(below, K) U(K, panel), which one warp then factors in its registers;
 *   U(panel, right) = L(panel, panel)^-1 (A(panel, right) - L(panel, K) U(K, right)).
 *
 * Those products are made on tensor cores. Where a matrix has several warps, one of them goes
 * ahead with the next panel, while the others finish this one. */
#ifndef HG_BATCHED_GPU_BLOCKED_LU_CUH
#define HG_BATCHED_GPU_BLOCKED_LU_CUH

#include "batched/gpu/elimination.cuh"
#include "batched/gpu/solve.cuh"
#include "batched/gpu/tensor_tiles.cuh"

namespace batched {

template <class T, class S> struct BlockedLu {
    using Memory = Stage<T, S, Square<T>, Exchanges<S::N>>;

    HG_SITE void run(const Team<S> &team, const Memory &stage, const hg_batched_job &job) {
        if constexpr (HG_DOUBLE_TENSOR_CORES) {
            const int n = job.a.rows;
            const Square<T> tile = stage.tile();
            unsigned char *const pivots = stage.scratch().pivots;
            stage.load();
            if constexpr (S::WARPS == 1)
                factor_alone({tile, n, pivots});
            else
                factor_together(team, {tile, n, pivots});
            stage.store();
            stage.scratch().store(team, job);
            store_info(team, job, [&](int k) { return magnitude(tile(k, k)) == 0; });
            Substitution<T, S, Square<T>, false, 1>(team, tile, n).solve(job.b, pivots);
        }
    }

  private:
    struct Matrix {
        Square<T> tile;
        int n;
        unsigned char *pivots;
    };

    struct Range {
        int first, end;
    };

    /* The warps that share a task. */
    template <int Warps> struct Crew {
        int warp;

        HG_DEVICE_INLINE int thread() const {
            return warp * HG_WARP + (int)(threadIdx.x % HG_WARP);
        }
        HG_DEVICE_INLINE void synchronize() const {
            if constexpr (Warps == 1)
                hg_warp_synchronize();
            else
                hg_synchronize_warps<Warps>();
        }
    };

    HG_SITE void factor_alone(const Matrix &m) {
        const Crew<1> crew = {0};
        HG_ROLLED
        for (int first = 0; first < m.n; first += PANEL) {
            const int next = min(first + PANEL, m.n);
            subtract_products<false>(crew, m, {0, first}, first, first);
            factor_panel<S::ROWS>(m, first);
            exchange_rows(crew, m, first, {0, first}, {next, m.n});
            subtract_products<true>(crew, m, {0, first}, first, next);
            divide_rows(crew, m, first, {next, m.n});
        }
    }

    /* The helpers leave the next panel with all products subtracted but those of this one. */
    HG_SITE void factor_together(const Team<S> &team, const Matrix &m) {
        const int role = role_in_team(team);
        const Crew<1> leader = {0};
        const Crew<S::WARPS - 1> helpers = {role - 1};
        HG_ROLLED
        for (int first = -PANEL; first < m.n; first += PANEL) {
            const int next = min(first + PANEL, m.n);
            const int later = min(next + PANEL, m.n);
            if (role == 0 && next < m.n) {
                if (first >= 0) {
                    exchange_rows(leader, m, first, {next, later}, {later, later});
                    divide_rows(leader, m, first, {next, later});
                    subtract_products<false>(leader, m, {first, next}, next, next);
                }
                factor_panel<S::ROWS>(m, next);
            } else if (role > 0 && first >= 0) {
                exchange_rows(helpers, m, first, {0, first}, {later, m.n});
                if (later < m.n) {
                    subtract_products<true>(helpers, m, {0, first}, first, later);
                    divide_rows(helpers, m, first, {later, m.n});
                    subtract_products<false>(helpers, m, {0, next}, later, next);
                }
            }
            team.synchronize();
        }
    }

    /* Subtracts the products over `summed` from the columns of a panel, from row `top` down, or if
     * `Transposed` from its rows likewise. A warp sums several tiles side by side. */
    template <bool Transposed, int Warps>
    HG_SITE void subtract_products(Crew<Warps> crew, const Matrix &m, Range summed, int panel,
                                   int top) {
        if (summed.first == summed.end)
            return;
        constexpr int together = HG_MIN(4, HG_CEIL_DIV(HG_CEIL_DIV(S::N, PANEL) - 1, Warps));
        constexpr int spacing = Warps * PANEL;
        const int n = m.n;
        const int down = Transposed ? 1 : m.tile.pitch;
        const int across = Transposed ? m.tile.pitch : 1;
        const TileLane lane;
        HG_ROLLED
        for (top += crew.warp * PANEL; top < n; top += together * spacing) {
            const T *const column =
                m.tile.data + lane.pair * down + min(panel + lane.line, n - 1) * across;
            T *rows[together];
            Fragment<T> sums[together] = {};
            HG_UNROLL
            for (int i = 0; i < together; i++)
                rows[i] = m.tile.data + min(top + i * spacing + lane.line, n - 1) * down +
                          lane.pair * across;
            HG_ROLLED
            for (int k = summed.first; k < summed.end; k += PANEL) {
                const auto right = Fragment<T>::of(column[k * down], column[(k + 1) * down]);
                HG_UNROLL
                for (int i = 0; i < together; i++)
                    if (i == 0 || top + i * spacing < n)
                        sums[i].add_product(
                            Fragment<T>::of(rows[i][k * across], rows[i][(k + 1) * across]), right);
            }
            /* All loads go before the first store, which the compiler must assume overlaps them. */
            T results[2 * together];
            const auto exists = [&](int e) {
                return top + e / 2 * spacing + lane.line < n && panel + lane.pair + e % 2 < n;
            };
            HG_UNROLL
            for (int e = 0; e < 2 * together; e++)
                results[e] =
                    (exists(e) ? rows[e / 2][(panel + e % 2) * across] : T{}) - sums[e / 2][e % 2];
            HG_UNROLL
            for (int e = 0; e < 2 * together; e++)
                if (exists(e))
                    rows[e / 2][(panel + e % 2) * across] = results[e];
        }
        crew.synchronize();
    }

    struct PanelPivots {
        static constexpr bool INVERTS = false;

        unsigned char *pivots;
        int first;

        HG_DEVICE_INLINE void record(int k, const Pivot<T> &pivot) const {
            pivots[k] = (unsigned char)(first + pivot.position);
        }
    };

    template <int Column, class Panel> HG_SITE void eliminate_from(Panel &panel) {
        if (Column >= panel.n)
            return;
        panel.template step<Column>(Column, 0);
        if constexpr (Column + 1 < PANEL)
            eliminate_from<Column + 1>(panel);
    }

    /* The whole warp calls this. */
    template <int Rows> HG_SITE void factor_panel(const Matrix &m, int first) {
        const int n = m.n - first;
        if constexpr (Rows > 1)
            if (n <= (Rows - 1) * HG_WARP)
                return factor_panel<Rows - 1>(m, first);
        const Square<T> rest = {&m.tile(first, first), m.tile.pitch};
        PanelPivots pivots = {m.pivots + first, first};
        const Team<PanelShape<Rows>> warp(1);
        Elimination<T, PanelShape<Rows>, PanelPivots> panel(warp, pivots, rest, n, 0);
        eliminate_from<0>(panel);
        hg_warp_synchronize();
        HG_UNROLL
        for (int r = 0; r < Rows; r++) {
            HG_UNROLL
            for (int c = 0; c < PANEL; c++)
                if (panel.positions[r] >= 0 && c < n)
                    rest(panel.positions[r], c) = panel.a[r][c];
        }
        hg_warp_synchronize();
    }

    /* Applies the exchanges of the panel at `first` to two ranges of columns. */
    template <int Warps>
    HG_SITE void exchange_rows(Crew<Warps> crew, const Matrix &m, int first, Range left,
                               Range right) {
        const int width = min(PANEL, m.n - first);
        const int gap = right.first - left.end;
        HG_ROLLED
        for (int index = left.first + crew.thread(); index + gap < right.end;
             index += Warps * HG_WARP) {
            const int j = index < left.end ? index : index + gap;
            int others[PANEL];
            HG_UNROLL
            for (int k = 0; k < PANEL; k++)
                others[k] = k < width ? m.pivots[first + k] : 0;
            HG_UNROLL
            for (int k = 0; k < PANEL; k++) {
                if (k >= width)
                    break;
                const T own = m.tile(first + k, j);
                m.tile(first + k, j) = m.tile(others[k], j);
                m.tile(others[k], j) = own;
            }
        }
        crew.synchronize();
    }

    /* By the unit lower triangle of the panel at `first`. */
    template <int Warps>
    HG_SITE void divide_rows(Crew<Warps> crew, const Matrix &m, int first, Range columns) {
        HG_ROLLED
        for (int j = columns.first + crew.thread(); j < columns.end; j += Warps * HG_WARP) {
            T u[PANEL];
            HG_UNROLL
            for (int i = 0; i < PANEL; i++) {
                u[i] = m.tile(first + i, j);
                HG_UNROLL
                for (int k = 0; k < i; k++)
                    u[i] = minus_product(u[i], m.tile(first + i, first + k), u[k]);
            }
            HG_UNROLL
            for (int i = 1; i < PANEL; i++)
                m.tile(first + i, j) = u[i];
        }
        crew.synchronize();
    }
};

} // namespace batched

#endif
