/* Left-looking LU with partial pivoting, by one warp. Only L stays in shared memory, so that twice
 * as many matrices fit. Each panel of columns is read in its turn, with the exchanges so far:
 *
 *   for each earlier panel J, U(J) = L(J, J)^-1 A(J), and A(below J) -= L(below J, J) U(J).
 *
 * U(J) is then final, and is stored. What is left of the panel is factored in registers.
 *
 * The products are made on tensor cores, transposed. A sum then lies in the lanes as a left operand
 * must: lane 4 g + t has rows 2 t and 2 t + 1 of each tile, in column g. */
#ifndef HG_BATCHED_GPU_BLOCKED_LU_CUH
#define HG_BATCHED_GPU_BLOCKED_LU_CUH

#include "batched/gpu/elimination.cuh"
#include "batched/gpu/quick_panel.cuh"
#include "batched/gpu/solve.cuh"

namespace batched {

template <class T, int N> struct RowHistory {
    PivotRows<T> pivot_rows;
    alignas(2) unsigned char sources[N]; /* the row of the input that is now in each place */
    Exchanges<N> exchanges;
    unsigned char risen[PANEL]; /* where the last panel's pivots were before it */
};

/* Does not solve. */
template <class T, class S> struct BlockedLu {
    using Lower = Panels<T, S::N, Part::LOWER_TILES>;
    using History = RowHistory<T, S::N>;
    using Memory = Stage<T, S, Lower, History>;
    static_assert(S::WARPS == 1);

    HG_SITE void run(const Team<S> &team, const Memory &stage, const hg_batched_job &job) {
        if constexpr (HG_DOUBLE_TENSOR_CORES) {
            const int n = job.a.rows;
            const Matrix m = {(T *)job.a.data + team.first * job.a.stride,
                              job.a.leading * (unsigned)sizeof(T), n, stage.tile(),
                              stage.scratch()};
            for (int row = team.p; row < S::N; row += HG_WARP)
                m.history.sources[row] = (unsigned char)min(row, n - 1);
            hg_warp_synchronize();
            HG_ROLLED
            for (int panel = 0; panel * PANEL < n; panel++) {
                update_panel(m, panel);
                int position = 0;
                if (__builtin_expect(!factor_quickly<S::ROWS>(m, panel, position), false))
                    position = factor_carefully(m, panel);
                exchange_earlier_rows(m, panel, position);
            }
            m.lower.store(team, job.a);
            m.history.exchanges.store(team, job);
            store_info(team, job, [&](int k) { return magnitude(m.lower(k, k)) == 0; });
        }
    }

  private:
    static constexpr int TILES = S::N / PANEL;

    struct Matrix {
        T *global;
        unsigned row_bytes;
        int n;
        Lower lower;
        History &history;

        HG_DEVICE_INLINE T *row(unsigned i, T *column) const {
            return (T *)((char *)column + (uint64_t)i * row_bytes);
        }
    };

    HG_SITE void prefetch_panel(const Matrix &m, int first) {
        constexpr int SECTOR_BYTES = 32;
        HG_UNROLL
        for (int r = 0; r < S::ROWS; r++) {
            const int row = min(r * HG_WARP + (int)(threadIdx.x % HG_WARP), m.n - 1);
            HG_UNROLL
            for (int c = 0; c < PANEL; c += SECTOR_BYTES / sizeof(T))
                if (first + c < m.n)
                    hg_prefetch(m.row(row, m.global + first) + c);
        }
    }

    /* By the unit lower triangle of the panel's diagonal tile. */
    HG_SITE void divide_tile(const Matrix &m, int panel, T (&x)[2]) {
        const TileLane lane;
        T factors[2][PANEL];
        m.lower.load_row(panel, panel * PANEL + lane.pair, factors[0]);
        m.lower.load_row(panel, panel * PANEL + lane.pair + 1, factors[1]);
        HG_UNROLL
        for (int k = 0; k < PANEL; k += 2) {
            if (lane.pair == k)
                x[1] = minus_product(x[1], factors[1][k], x[0]);
            if (k + 2 == PANEL)
                break;
            const T known[2] = {from_lane<PAIRS>(x[0], k / 2), from_lane<PAIRS>(x[1], k / 2)};
            HG_UNROLL
            for (int e = 0; e < 4; e++)
                if (lane.pair > k)
                    x[e % 2] = minus_product(x[e % 2], factors[e % 2][k + e / 2], known[e / 2]);
        }
    }

    /* Leaves in shared memory the part of the panel that is still to be factored. */
    HG_SITE void update_panel(const Matrix &m, int panel) {
        const TileLane lane;
        const int first = panel * PANEL;
        T *const column = m.global + min(first + lane.line, m.n - 1);
        Fragment<T> tiles[TILES];
        HG_UNROLL
        for (int i = 0; i < TILES; i++) {
            const uchar2 rows = *(const uchar2 *)&m.history.sources[i * PANEL + lane.pair];
            tiles[i] = Fragment<T>::of(*m.row(rows.x, column), *m.row(rows.y, column));
        }
        prefetch_panel(m, first + PANEL);
        hg_warp_synchronize(); /* U overwrites what other lanes have read */
        HG_UNROLL
        for (int j = 0; j < TILES - 1; j++) {
            if (j >= panel)
                break;
            T u[2] = {tiles[j][0], tiles[j][1]};
            divide_tile(m, j, u);
            const auto minus_u = Fragment<T>::of(-u[0], -u[1]);
            const Pair<T> *const factors = &m.lower.pair(j, lane.line, lane.pair / 2);
            HG_UNROLL
            for (int i = j + 1; i < TILES; i++)
                tiles[i].add_product(minus_u, factors[i * PANEL * PAIRS].fragment());
            HG_UNROLL
            for (int e = 0; e < 2; e++)
                if (first + lane.line < m.n)
                    *m.row(j * PANEL + lane.pair + e, column) = u[e];
        }
        hg_warp_synchronize();
        HG_UNROLL
        for (int e = 0; e < 2; e++) {
            T *const top = &m.lower(lane.pair + e, first + lane.line);
            HG_UNROLL
            for (int i = 0; i < TILES; i++)
                if (i >= panel && i * PANEL + lane.pair + e < m.n)
                    top[i * PANEL * PANEL] = tiles[i][e];
        }
        hg_warp_synchronize();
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

    template <int Rows> HG_SITE void load_rows(const Matrix &m, int panel, T (&a)[Rows][PANEL]) {
        HG_UNROLL
        for (int r = 0; r < Rows; r++)
            m.lower.load_row(panel, own_row(m, panel, r), a[r]);
    }

    HG_SITE int own_row(const Matrix &m, int panel, int r) {
        return min(panel * PANEL + r * HG_WARP + (int)(threadIdx.x % HG_WARP), m.n - 1);
    }

    /* Positions count from the panel's first row. Returns that of this lane's first. */
    template <int Rows, class Position>
    HG_SITE int store_rows(const Matrix &m, int panel, const T (&a)[Rows][PANEL],
                           Position position_of) {
        const int first = panel * PANEL;
        unsigned char sources[Rows];
        HG_UNROLL
        for (int r = 0; r < Rows; r++)
            sources[r] = m.history.sources[own_row(m, panel, r)];
        hg_warp_synchronize();
        HG_UNROLL
        for (int r = 0; r < Rows; r++) {
            const int position = position_of(r);
            if (position < 0)
                continue;
            m.lower.store_row(panel, first + position, a[r]);
            m.history.sources[first + position] = sources[r];
            if (position < PANEL)
                m.history.risen[position] = (unsigned char)(r * HG_WARP + threadIdx.x % HG_WARP);
        }
        hg_warp_synchronize();
        return position_of(0);
    }

    /* Leaves the panel as it was if it returns false. */
    template <int Rows> HG_SITE bool factor_quickly(const Matrix &m, int panel, int &position) {
        const int first = panel * PANEL;
        if constexpr (Rows > 1)
            if (m.n - first <= (Rows - 1) * HG_WARP)
                return factor_quickly<Rows - 1>(m, panel, position);
        QuickPanel<T, Rows> rest(m.n - first);
        load_rows(m, panel, rest.a);
        if (!rest.factor(m.history.pivot_rows, m.history.exchanges.pivots + first, first))
            return false;
        position = store_rows(m, panel, rest.a, [&](int r) { return rest.position(r); });
        return true;
    }

    HG_SITE int factor_carefully(const Matrix &m, int panel) {
        const int first = panel * PANEL;
        PanelPivots pivots = {m.history.exchanges.pivots + first, first};
        const Team<PanelShape<S::ROWS>> warp(1);
        Elimination<T, PanelShape<S::ROWS>, PanelPivots> rest(warp, pivots, m.n - first);
        load_rows(m, panel, rest.a);
        eliminate_from<0>(rest);
        return store_rows(m, panel, rest.a, [&](int r) { return rest.positions[r]; });
    }

    /* Pivots rise into the diagonal tile, and only that tile's rows sink to take their places.
     * `position` is where the row went that has this lane's number. */
    HG_SITE void exchange_earlier_rows(const Matrix &m, int panel, int position) {
        const TileLane lane;
        const int first = panel * PANEL;
        const int line = min(lane.line, m.n - first - 1);
        const int from = first + m.history.risen[line];
        const int to = first + hg_warp_shuffle(position, line);
#pragma unroll 2
        for (int j = 0; j < panel; j++) {
            const Pair<T> rising = m.lower.pair(j, from, lane.pair / 2);
            const Pair<T> sinking = m.lower.pair(j, first + line, lane.pair / 2);
            hg_warp_synchronize();
            if (line == lane.line)
                m.lower.pair(j, first + line, lane.pair / 2) = rising;
            if (to >= first + PANEL)
                m.lower.pair(j, to, lane.pair / 2) = sinking;
        }
        hg_warp_synchronize();
    }
};

} // namespace batched

#endif
