/* A matrix in shared memory, as tensor cores and the lanes of a warp want it. */
#ifndef HG_BATCHED_GPU_PANELS_CUH
#define HG_BATCHED_GPU_PANELS_CUH

#include "batched/gpu/tensor_tiles.cuh"

namespace batched {

constexpr int PAIRS = PANEL / 2; /* in a row of a panel */

HG_SITE int whole_tiles(int n) {
    return n + PANEL - 1 & -PANEL;
}

template <class T> struct alignas(HG_MIN(2 * sizeof(T), 16)) Pair {
    T first, second;

    HG_DEVICE_INLINE Fragment<T> fragment() const {
        return Fragment<T>::of(first, second);
    }
};

/* How much of a matrix is held. LOWER_TILES has the whole of each tile on the diagonal. */
enum class Part { LOWER, LOWER_TILES, ALL };

/* One panel of columns follows another, each by rows. A row's four pairs change places from row to
 * row, so that neither a tile nor a column of pairs meets a conflict of banks.
 *
 * Of a lower part, the rows from n up to `Order` may be read, and hold anything. Otherwise the last
 * tiles are whole. In global memory, the bytes from one row to the next must fit in 32 bits. */
template <class T, int Order, Part Held> struct Panels {
    T *data;
    int n;

    HG_INLINE int room(int n) {
        const int panels = HG_CEIL_DIV(n, PANEL);
        return PANEL * (Held == Part::ALL ? panels * (panels * PANEL + 1)
                                          : panels * (n - PAIRS * (panels - 1)) + Order - n);
    }
    HG_INLINE int row_length(int n) {
        return n;
    }
    HG_SITE Panels at(T *data, int n) {
        return {data, n};
    }

    /* Where a row's first pair lies in its panel. */
    HG_SITE int place_of(int row) {
        return PAIRS * row + (row >> 1 & PAIRS - 1);
    }

    /* Pair `index` of `row` in the panel with that number. The same pair of the next tile down is
     * PANEL * PAIRS further on. */
    HG_DEVICE_INLINE Pair<T> &pair(int panel, int row, int index) const {
        return start_of(panel)[place_of(row) ^ index];
    }
    HG_DEVICE_INLINE T &at_place(int place, int j) const {
        return ((T *)start_of(j >> 3) + (j & 1))[2 * (place ^ (j >> 1 & PAIRS - 1))];
    }
    HG_DEVICE_INLINE T &operator()(int i, int j) const {
        return at_place(place_of(i), j);
    }

    HG_DEVICE_INLINE void load_row(int panel, int row, T (&values)[PANEL]) const {
        HG_UNROLL
        for (int index = 0; index < PAIRS; index++) {
            const Pair<T> loaded = pair(panel, row, index);
            values[2 * index] = loaded.first;
            values[2 * index + 1] = loaded.second;
        }
    }
    HG_DEVICE_INLINE void store_row(int panel, int row, const T (&values)[PANEL]) const {
        HG_UNROLL
        for (int index = 0; index < PAIRS; index++)
            pair(panel, row, index) = {values[2 * index], values[2 * index + 1]};
    }

    /* Returns when the whole team can read the matrix. */
    template <class S> HG_DEVICE_INLINE void load(const Team<S> &team, const hg_batch &a) const {
        for_each_tile(team, a, [](const Column &column) {
            HG_UNROLL
            for (int i = 0; i < PANEL; i++)
                if (column.has(i))
                    hg_start_staging(column.staged(i), column.global(i));
        });
        hg_finish_staging();
        team.synchronize();
    }
    template <class S> HG_DEVICE_INLINE void store(const Team<S> &team, const hg_batch &a) const {
        for_each_tile(team, a, [](const Column &column) {
            /* Small matrices are short of shared memory's bandwidth, large ones of warps. */
            T values[PANEL] = {};
            HG_UNROLL
            for (int i = 0; i < PANEL; i++)
                if (Order > 40 || column.has(i))
                    values[i] = *column.staged(i);
            HG_UNROLL
            for (int i = 0; i < PANEL; i++)
                if (column.has(i))
                    *column.global(i) = values[i];
        });
    }

  private:
    /* Where row 0 would be. An odd number of rows spreads a row of the matrix over the banks. */
    HG_DEVICE_INLINE Pair<T> *start_of(int panel) const {
        const int rows = Held == Part::ALL ? whole_tiles(n) + 1 : n - PAIRS * (panel + 1);
        return (Pair<T> *)data + PAIRS * panel * rows;
    }

    /* A lane's column of one tile. */
    struct Column {
        T *tops[PAIRS]; /* of each two rows, in shared memory */
        char *top;
        unsigned row_bytes, past_first, rows;

        HG_DEVICE_INLINE bool has(int i) const {
            return past_first + i < rows;
        }
        HG_DEVICE_INLINE T *staged(int i) const {
            return tops[i / 2] + i % 2 * PANEL;
        }
        HG_DEVICE_INLINE T *global(int i) const {
            return (T *)(top + (uint64_t)i * row_bytes);
        }
    };

    /* A lane keeps its column, so that addresses only step. */
    template <class S, class Move>
    HG_DEVICE_INLINE void for_each_tile(const Team<S> &team, const hg_batch &a, Move move) const {
        constexpr int STEP = S::WARPS * PANEL;
        T *const matrix = (T *)a.data + team.first * a.stride;
        HG_ROLLED
        for (int left = 0; left + team.p < n; left += HG_WARP) {
            const int j = left + team.p;
            const int first_row = Held == Part::ALL ? 0 : Held == Part::LOWER ? j : j & -PANEL;
            int top = (Held == Part::ALL ? 0 : left) + warp_in_team(team) * PANEL;
            Column column = {{},
                             (char *)(matrix + (int64_t)top * a.leading + j),
                             a.leading * (unsigned)sizeof(T),
                             (unsigned)(top - first_row),
                             (unsigned)(n - first_row)};
            HG_UNROLL
            for (int i = 0; i < PAIRS; i++)
                column.tops[i] = &(*this)(top + 2 * i, j);
            HG_ROLLED
            for (; top < n; top += STEP) {
                move(column);
                column.top = (char *)column.global(STEP);
                column.past_first += STEP;
                HG_UNROLL
                for (T *&address : column.tops)
                    address += STEP * PANEL;
            }
        }
    }
};

} // namespace batched

#endif
