/* Gauss-Jordan inversion in shared memory, by panels (Quintana et al., 2001). One warp takes a
 * panel's steps in its registers, which leaves in the panel the columns G of their product that
 * differ from the identity's. With U for the pivots' rows, the other columns then become
 *
 *   (A with those rows set to 0) + G U,
 *
 * on tensor cores. Rows are put in order, and divided by their pivots, only as they are stored. */
#ifndef HG_BATCHED_GPU_BLOCKED_INVERSE_CUH
#define HG_BATCHED_GPU_BLOCKED_INVERSE_CUH

#include "batched/gpu/elimination.cuh"
#include "batched/gpu/tensor_tiles.cuh"

namespace batched {

template <class T, int N> struct Steps {
    static constexpr bool INVERTS = true;

    T reciprocals[N];            /* of each step's pivot */
    unsigned char pivot_rows[N]; /* of each step */
    unsigned char positions[N];  /* of each row, as in Elimination */

    HG_DEVICE_INLINE void record(int k, const Pivot<T> &pivot) {
        reciprocals[k] = pivot.divisor.reciprocal();
        pivot_rows[k] = (unsigned char)(pivot.position - HG_BATCHED_MAX_ORDER);
    }
};

template <class T, class S> struct BlockedInverse {
    using Scratch = Steps<T, S::N>;
    using Memory = Stage<T, S, Square<T>, Scratch>;

    HG_SITE void run(const Team<S> &team, const Memory &stage, const hg_batched_job &job) {
        if constexpr (HG_DOUBLE_TENSOR_CORES) {
            const int n = job.a.rows;
            Scratch &steps = stage.scratch();
            stage.load();
            eliminate(team, stage.tile(), n, steps);
            store(team, stage.tile(), steps, job.a);
            store_info(team, job, [&](int k) { return magnitude(steps.reciprocals[k]) == 0; });
        }
    }

  private:
    /* The leader brings the next panel up to date and takes its steps, while the helpers update all
     * other columns. A warp that is alone does both. */
    HG_SITE void eliminate(const Team<S> &team, Square<T> tile, int n, Scratch &steps) {
        constexpr int helpers = HG_MAX(S::WARPS - 1, 1);
        const int role = role_in_team(team);
        HG_ROLLED
        for (int first = -PANEL; first < n; first += PANEL) {
            const int next = first + PANEL;
            if (first >= 0 && (role > 0 || S::WARPS == 1))
                update<helpers, HG_MIN(4, HG_CEIL_DIV(HG_CEIL_DIV(S::N, PANEL) - 1, helpers))>(
                    tile, n, first, steps, max(role - 1, 0) * PANEL, first,
                    S::WARPS == 1 ? PANEL : 2 * PANEL);
            if (role == 0 && next < n) {
                if (first >= 0 && S::WARPS > 1)
                    update<HG_BATCHED_MAX_ORDER, 1>(tile, n, first, steps, next, n, 0);
                hg_warp_synchronize();
                eliminate_panel(tile, n, next, steps);
            }
            team.synchronize();
        }
    }

    HG_SITE void eliminate_panel(Square<T> tile, int n, int first, Scratch &steps) {
        const Team<PanelShape<S::ROWS>> warp(1);
        Elimination<T, PanelShape<S::ROWS>, Scratch> panel(warp, steps, tile, n, -first);
        HG_UNROLL
        for (int r = 0; r < S::ROWS; r++)
            if (first > 0 && panel.positions[r] >= 0)
                panel.positions[r] = steps.positions[r * HG_WARP + warp.p];
        HG_UNROLL
        for (int c = 0; c < PANEL; c++) {
            if (first + c < n)
                panel.template step<0>(first + c, 0);
            panel.rotate();
        }
        hg_warp_synchronize();
        HG_UNROLL
        for (int r = 0; r < S::ROWS; r++) {
            const int row = r * HG_WARP + warp.p;
            if (row >= n)
                continue;
            steps.positions[row] = (unsigned char)panel.positions[r];
            HG_UNROLL
            for (int c = 0; c < PANEL; c++)
                if (first + c < n)
                    tile(row, first + c) = panel.a[r][c];
        }
    }

    /* A lane's two elements of U, which it replaces by zeros. */
    HG_SITE Fragment<T> take_pivot_rows(Square<T> tile, int n, int k, int column,
                                        const Scratch &steps) {
        T u[2] = {};
        HG_UNROLL
        for (int j = 0; j < 2; j++)
            if (k + j < n && column < n) {
                T &element = tile(steps.pivot_rows[k + j], column);
                u[j] = element;
                element = T{};
            }
        return Fragment<T>::of(u[0], u[1]);
    }

    HG_SITE Fragment<T> load_pair(const T *row, int column, int n) {
        return Fragment<T>::of(column < n ? row[column] : T{},
                               column + 1 < n ? row[column + 1] : T{});
    }

    /* Applies the panel at `first` to every `Warps`-th column of tiles from `index` on, `Together`
     * at a time. The `gap` columns at `gap_start` are passed over. */
    template <int Warps, int Together>
    HG_SITE void update(Square<T> tile, int n, int first, const Scratch &steps, int index,
                        int gap_start, int gap) {
        constexpr int spacing = Warps * PANEL;
        const TileLane lane;
        const auto column_of = [&](int i) { return i < gap_start ? i : i + gap; };
        HG_ROLLED
        for (; column_of(index) < n; index += Together * spacing) {
            int lefts[Together];
            Fragment<T> u[Together];
            HG_UNROLL
            for (int i = 0; i < Together; i++) {
                lefts[i] = column_of(index + i * spacing);
                u[i] = take_pivot_rows(tile, n, first + lane.pair, lefts[i] + lane.line, steps);
            }
            hg_warp_synchronize();
            HG_ROLLED
            for (int top = 0; top < n; top += PANEL) {
                const int length = top + lane.line < n ? n : 0;
                T *const row = &tile(top + lane.line, 0);
                const Fragment<T> g = load_pair(row, first + lane.pair, length);
                Fragment<T> sums[Together];
                HG_UNROLL
                for (int i = 0; i < Together; i++)
                    sums[i] = load_pair(row, lefts[i] + lane.pair, length);
                HG_UNROLL
                for (int i = 0; i < Together; i++)
                    if (i == 0 || lefts[i] < n)
                        sums[i].add_product(g, u[i]);
                HG_UNROLL
                for (int i = 0; i < 2 * Together; i++)
                    if (lefts[i / 2] + lane.pair + i % 2 < length)
                        row[lefts[i / 2] + lane.pair + i % 2] = sums[i / 2][i % 2];
            }
        }
    }

    HG_SITE void store(const Team<S> &team, Square<T> tile, const Scratch &steps,
                       const hg_batch &a) {
        constexpr int AT_ONCE = 4; /* loads that are in flight together */
        const int n = a.rows;
        T *const matrix = (T *)a.data + team.matrix() * a.stride;
        HG_ROLLED
        for (int j = team.p; j < n; j += HG_WARP) {
            const T *const column = &tile(0, steps.positions[j]);
            HG_ROLLED
            for (int top = warp_in_team(team); top < n; top += AT_ONCE * S::WARPS) {
                T values[AT_ONCE];
                HG_UNROLL
                for (int k = 0; k < AT_ONCE; k++) {
                    const int i = min(top + k * S::WARPS, n - 1);
                    values[k] = column[steps.pivot_rows[i] * tile.pitch] * steps.reciprocals[i];
                }
                HG_UNROLL
                for (int k = 0; k < AT_ONCE; k++)
                    if (top + k * S::WARPS < n)
                        matrix[(int64_t)(top + k * S::WARPS) * a.leading + j] = values[k];
            }
        }
    }
};

} // namespace batched

#endif
