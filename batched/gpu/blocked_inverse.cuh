/* Gauss-Jordan inversion in shared memory, by panels (Quintana et al., 2001). One warp takes a
 * panel's steps in its registers, which leaves in the panel the columns G of their product that
 * differ from the identity's. With U for the pivots' rows, the other columns then become
 *
 *   (A with those rows set to 0) + G U,
 *
 * on tensor cores. Rows are put in order, and divided by their pivots, only as they are stored. */
#ifndef HG_BATCHED_GPU_BLOCKED_INVERSE_CUH
#define HG_BATCHED_GPU_BLOCKED_INVERSE_CUH

#include "batched/gpu/quick_panel.cuh"
#include "batched/gpu/tile_update.cuh"

namespace batched {

template <class T, int N> struct Steps {
    static constexpr int UNPLACED = HG_BATCHED_MAX_ORDER;

    PivotRows<T> shared;
    alignas(16) T reciprocals[N];        /* of each step's pivot */
    alignas(8) uint16_t pivot_places[N]; /* of each step's row, as in Panels */
    unsigned char positions[N];          /* of each row: the step in which it held the pivot */
};

template <class T, class S> struct BlockedInverse {
    using Matrix = Panels<T, S::N, Part::ALL>;
    using Scratch = Steps<T, S::N>;
    using Memory = Stage<T, S, Matrix, Scratch>;

    HG_SITE void run(const Team<S> &team, const Memory &stage, const hg_batched_job &job) {
        if constexpr (HG_DOUBLE_TENSOR_CORES) {
            const int n = job.a.rows;
            Scratch &steps = stage.scratch();
            fill_last_tiles(team, stage.tile(), steps);
            stage.tile().load(team, job.a);
            eliminate(team, stage.tile(), n, steps);
            store(team, stage.tile(), steps, job.a);
            store_info(team, job, [&](int k) { return magnitude(steps.reciprocals[k]) == 0; });
        }
    }

  private:
    /* With zeros, which stay so. Steps beyond the last seem to have their pivots in those rows, and
     * so add nothing to the products. */
    HG_SITE void fill_last_tiles(const Team<S> &team, Matrix tile, Scratch &steps) {
        const int spare = tile.n + team.thread % PANEL;
        if (spare >= whole_tiles(tile.n))
            return;
        for (int i = team.thread / PANEL; i < whole_tiles(tile.n); i += S::TEAM / PANEL) {
            tile(spare, i) = T{};
            if (i < tile.n)
                tile(i, spare) = T{};
        }
        if (team.thread < PANEL)
            steps.pivot_places[spare] = (uint16_t)Matrix::place_of(spare);
    }

    /* All warps bring the next panel up to date. The leader then takes its steps, while the helpers
     * update the other columns. A warp that is alone does both. */
    HG_SITE void eliminate(const Team<S> &team, Matrix tile, int n, Scratch &steps) {
        constexpr int helpers = HG_MAX(S::WARPS - 1, 1);
        const int role = role_in_team(team);
        HG_ROLLED
        for (int first = -PANEL; first < n; first += PANEL) {
            const int next = first + PANEL;
            if (S::WARPS > 1 && first >= 0 && next < n)
                update_next_panel(team, tile, n, first, steps);
            if (first >= 0 && (role > 0 || S::WARPS == 1))
                update<helpers, HG_MIN(4, HG_CEIL_DIV(HG_CEIL_DIV(S::N, PANEL) - 1, helpers))>(
                    tile, n, first, steps, max(role - 1, 0) * PANEL,
                    S::WARPS == 1 ? PANEL : 2 * PANEL);
            if (role == 0 && next < n) {
                hg_warp_synchronize();
                eliminate_panel(tile, n, next, steps);
            }
            team.synchronize();
        }
    }

    /* Step k, on column c of the panel. It clears all rows but the pivot's, and the column that it
     * frees takes a column of G. A row's tag is its position or, until it has one, CANDIDATE_BIT
     * and its number. The pivot may be smaller than the largest by 1 part in 4,096. */
    HG_SITE void take_step(T (&a)[S::ROWS][PANEL], unsigned (&tags)[S::ROWS], int k, int c,
                           Scratch &steps) {
        unsigned keys[S::ROWS];
        HG_UNROLL
        for (int r = 0; r < S::ROWS; r++)
            keys[r] = (high_bits(a[r][c]) & ~NAME_BITS) | tags[r];
        const unsigned winner = largest_key<HG_WARP>(keys);
        T above[PANEL];
        steps.shared.share(a, keys, winner, c, 0, above);
        const T reciprocal = Divisor<T>::of(above[c]).reciprocal();
        HG_UNROLL
        for (int r = 0; r < S::ROWS; r++) {
            const bool is_pivot = keys[r] == winner;
            const T quotient = is_pivot ? T{} : a[r][c] * reciprocal;
            tags[r] = is_pivot ? k : tags[r];
            a[r][c] = is_pivot ? from_real<T>(1) : -quotient;
            HG_UNROLL
            for (int other = 1; other < PANEL; other++) {
                const int j = (c + other) % PANEL;
                a[r][j] = minus_product(a[r][j], quotient, above[j]);
            }
        }
        if (threadIdx.x % HG_WARP == 0)
            steps.reciprocals[k] = reciprocal;
    }

    HG_SITE void eliminate_panel(Matrix tile, int n, int first, Scratch &steps) {
        const int lane = (int)(threadIdx.x % HG_WARP);
        T a[S::ROWS][PANEL];
        unsigned tags[S::ROWS];
        HG_UNROLL
        for (int r = 0; r < S::ROWS; r++) {
            const int row = r * HG_WARP + lane;
            const unsigned position =
                first > 0 && row < n ? steps.positions[row] : Scratch::UNPLACED;
            tags[r] = row < n && position == Scratch::UNPLACED ? CANDIDATE_BIT | row : position;
            tile.load_row(first / PANEL, min(row, n - 1), a[r]);
        }
        HG_UNROLL
        for (int c = 0; c < PANEL; c++) {
            if (first + c >= n)
                break;
            take_step(a, tags, first + c, c, steps);
        }
        HG_UNROLL
        for (int r = 0; r < S::ROWS; r++) {
            const int row = r * HG_WARP + lane;
            if (row >= n)
                continue;
            steps.positions[row] = (unsigned char)min(tags[r], (unsigned)Scratch::UNPLACED);
            if (tags[r] - first < PANEL)
                steps.pivot_places[tags[r]] = (uint16_t)Matrix::place_of(row);
            tile.store_row(first / PANEL, row, a[r]);
        }
    }

    /* A lane's two elements of U, which it replaces by zeros. */
    HG_SITE Operand<T> take_pivot_rows(Matrix tile, int k, int column, const Scratch &steps) {
        T &upper = tile.at_place(steps.pivot_places[k], column);
        T &lower = tile.at_place(steps.pivot_places[k + 1], column);
        const Pair<T> u = {upper, lower};
        upper = lower = T{};
        return Operand<T>::of(u);
    }

    /* A lane's pair in the top tile of the panel at `left`. */
    HG_SITE Pair<T> *top_pair(Matrix tile, int left) {
        const TileLane lane;
        return &tile.pair(left / PANEL, lane.line, lane.pair / 2);
    }

    HG_SITE void update_next_panel(const Team<S> &team, Matrix tile, int n, int first,
                                   const Scratch &steps) {
        const TileLane lane;
        const int next = first + PANEL;
        const auto u = Operand<T>::of(
            {tile.at_place(steps.pivot_places[first + lane.pair], next + lane.line),
             tile.at_place(steps.pivot_places[first + lane.pair + 1], next + lane.line)});
        const Pair<T> *const g = top_pair(tile, first);
        Pair<T> *const target = top_pair(tile, next);
        team.synchronize();
        HG_ROLLED
        for (int top = team.warp * PANEL; top < n; top += S::WARPS * PANEL) {
            const bool is_pivot = (steps.positions[min(top + lane.line, n - 1)] & -PANEL) == first;
            const Pair<T> before = target[top * PAIRS];
            target[top * PAIRS] =
                Operand<T>::of(g[top * PAIRS]).times(u, is_pivot ? Pair<T>{} : before);
        }
        team.synchronize();
    }

    /* Applies the panel at `first` to every `Warps`-th panel from column `index` on, up to
     * `Together` at a time. The `gap` columns from `first` on are passed over. */
    template <int Warps, int Together>
    HG_SITE void update(Matrix tile, int n, int first, const Scratch &steps, int index, int gap) {
        constexpr int spacing = Warps * PANEL;
        const TileLane lane;
        const auto column_of = [&](int i) { return i < first ? i : i + gap; };
        const Pair<T> *const g = top_pair(tile, first);
        HG_ROLLED
        for (; column_of(index + (Together - 1) * spacing) < n; index += Together * spacing) {
            Pair<T> *targets[Together];
            Operand<T> u[Together];
            HG_UNROLL
            for (int i = 0; i < Together; i++) {
                const int left = column_of(index + i * spacing);
                targets[i] = top_pair(tile, left);
                u[i] = take_pivot_rows(tile, first + lane.pair, left + lane.line, steps);
            }
            hg_warp_synchronize();
            HG_ROLLED
            for (int at = 0; at < n * PAIRS; at += PANEL * PAIRS) {
                const auto factors = Operand<T>::of(g[at]);
                Pair<T> sums[Together];
                HG_UNROLL
                for (int i = 0; i < Together; i++)
                    sums[i] = factors.times(u[i], targets[i][at]);
                HG_UNROLL
                for (int i = 0; i < Together; i++)
                    targets[i][at] = sums[i];
            }
        }
        if constexpr (Together > 1)
            update<Warps, Together - 1>(tile, n, first, steps, index, gap);
    }

    HG_SITE void store(const Team<S> &team, Matrix tile, const Scratch &steps, const hg_batch &a) {
        constexpr int AT_ONCE = 4; /* loads that are in flight together */
        const int n = a.rows;
        const int first_row = warp_in_team(team) * AT_ONCE;
        const uint64_t row_bytes = a.leading * (unsigned)sizeof(T);
        HG_ROLLED
        for (int j = team.p; j < n; j += HG_WARP) {
            const int column = steps.positions[j];
            char *to = (char *)((T *)a.data + team.first * a.stride + j) + first_row * row_bytes;
            HG_ROLLED
            for (int top = first_row; top < n; top += AT_ONCE * S::WARPS) {
                T values[AT_ONCE];
                HG_UNROLL
                for (int k = 0; k < AT_ONCE; k++)
                    values[k] = tile.at_place(steps.pivot_places[top + k], column) *
                                steps.reciprocals[top + k];
                HG_UNROLL
                for (int k = 0; k < AT_ONCE; k++)
                    if (top + k < n)
                        *(T *)(to + k * row_bytes) = values[k];
                to += AT_ONCE * S::WARPS * row_bytes;
            }
        }
    }
};

} // namespace batched

#endif
