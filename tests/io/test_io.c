#include "io/draft.h"
#include "io/gauge/ahead.h"
#include "io/hdf5/common.h"
#include "tests/support/harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const int SIZE[4] = {4, 8, 12, 8};

typedef struct {
    char text[64];
} scratch_path;

static scratch_path make_path(const hg_comm *world) {
    scratch_path path;
    snprintf(path.text, sizeof path.text, "test_io.%d", (int)getpid());
    assert_ok(world->context, hg_broadcast(world, &path, sizeof path, 0));
    return path;
}

static void remove_path(const hg_comm *world, const scratch_path *path) {
    assert_int_equal(MPI_Barrier(world->mpi), MPI_SUCCESS);
    if (world->rank == 0)
        assert_int_equal(unlink(path->text), 0);
    assert_int_equal(MPI_Barrier(world->mpi), MPI_SUCCESS);
}

/* Diagonal SU(3) links whose phases tell the global site and the direction. */
static hg_complex *make_links(hg_pool *pool, const hg_grid *grid) {
    hg_complex *links = NULL;
    const int64_t count = 4 * hg_volume(grid->local);
    assert_ok(pool->context, HG_ALLOCATE(pool, HG_HOST, links, 9 * count));
    for (int64_t index = 0; index < count; index++) {
        double phase = (double)(index % 4);
        int64_t rest = index / 4;
        for (int axis = 0; axis < 4; rest /= grid->local[axis++])
            phase = phase * 13 + grid->origin[axis] + (double)(rest % grid->local[axis]);
        links[9 * index] = (hg_complex){cos(phase), sin(phase)};
        links[9 * index + 4] = (hg_complex){cos(phase), -sin(phase)};
        links[9 * index + 8] = (hg_complex){1, 0};
    }
    return links;
}

static hg_grid split_along(const hg_comm *world, int axis) {
    int ranks[4] = {1, 1, 1, 1};
    ranks[axis] = axis == 0 ? HG_MIN(world->size, 2) : world->size;
    ranks[3] *= world->size / (int)hg_volume(ranks);
    hg_grid grid;
    assert_ok(world->context,
              hg_grid_create(world->context, SIZE, ranks, world->size, world->rank, &grid));
    return grid;
}

static void gauge_files_come_back_bit_for_bit_on_another_grid(void **state) {
    const hg_comm *world = *state;
    hg_context *context = world->context;
    const scratch_path path = make_path(world);
    const hg_gauge_notes notes = {0.25, NAN, "a label", 0};
    for (int trial = 0; trial < 12; trial++) {
        hg_pool pool = {.context = context};
        const hg_gauge_format format = (hg_gauge_format)(trial / 4);
        const hg_grid from = split_along(world, trial % 4);
        const hg_grid to = split_along(world, (trial + 1) % 4);
        assert_ok(context, hg_gauge_file_write(world, &from, path.text, format, &notes, trial > 0,
                                               make_links(&pool, &from)));
        hg_gauge_file file;
        assert_ok(context, hg_gauge_file_probe(context, path.text, NULL, &file));
        assert_int_equal(file.format, format);
        assert_int_not_equal(file.checksum_kind, HG_SUM_NONE);
        assert_string_equal(file.notes.label, notes.label);
        const int64_t count = HG_COMPLEX_PER_SITE * hg_volume(to.local);
        hg_complex *links = NULL;
        assert_ok(context, HG_ALLOCATE(&pool, HG_HOST, links, count));
        assert_ok(context, hg_gauge_file_read(world, &to, &file, links));
        assert_memory_equal(links, make_links(&pool, &to), count * sizeof *links);
        assert_int_equal(hg_gauge_file_write(world, &to, path.text, format, &notes, false, links),
                         HG_BAD_INPUT);
        hg_pool_release(&pool);
    }
    remove_path(world, &path);
}

static void a_file_that_changes_after_it_was_read_ahead_is_read_again(void **state) {
    const hg_comm *world = *state;
    hg_context *context = world->context;
    hg_pool pool = {.context = context};
    const scratch_path path = make_path(world);
    const hg_gauge_notes notes = hg_gauge_notes_make("a label");
    const hg_grid grid = split_along(world, 3);
    hg_grid moved = grid;
    moved.origin[0]++;
    const hg_complex *first = make_links(&pool, &grid);
    const hg_complex *second = make_links(&pool, &moved);
    hg_complex *links = make_links(&pool, &grid);
    hg_gauge_file file;
    assert_ok(context,
              hg_gauge_file_write(world, &grid, path.text, HG_GAUGE_ILDG, &notes, false, first));
    assert_int_equal(usleep(2100000), 0); /* until the file has settled */
    assert_ok(context, hg_gauge_file_probe(context, path.text, NULL, &file));
    hg_gauge_ahead *ahead = hg_gauge_ahead_create();
    hg_gauge_ahead_start(ahead, &file, &grid, 2, NULL);
    assert_int_equal(usleep(200000), 0);

    assert_ok(context,
              hg_gauge_file_write(world, &grid, path.text, HG_GAUGE_ILDG, &notes, true, second));
    assert_ok(context, hg_gauge_file_probe(context, path.text, NULL, &file));
    file.ahead = ahead;
    assert_ok(context, hg_gauge_file_read(world, &grid, &file, links));
    assert_memory_equal(links, second, hg_gauge_ahead_bytes(&grid));
    hg_gauge_ahead_destroy(ahead);
    hg_pool_release(&pool);
    remove_path(world, &path);
}

static void a_draft_keeps_a_second_writer_away(void **state) {
    const hg_comm *world = *state;
    const scratch_path path = make_path(world);
    hg_draft first;
    hg_draft second;
    assert_ok(world->context, hg_draft_begin(world, path.text, &first));
    assert_int_equal(hg_draft_begin(world, path.text, &second), HG_SYSTEM);
    hg_draft_end(&second);
    assert_int_not_equal(access(path.text, F_OK), 0);
    assert_int_equal(MPI_Barrier(world->mpi), MPI_SUCCESS);
    assert_ok(world->context, hg_draft_commit(&first, false));
    hg_draft_end(&first);
    remove_path(world, &path);
}

static void slabs_may_be_empty_and_reals_read_as_complex(void **state) {
    const hg_comm *world = *state;
    hg_context *context = world->context;
    const scratch_path path = make_path(world);
    const double values[2][3] = {{1, 2, 3}, {4, 5, 6}};
    hg_h5 *file = NULL;
    assert_ok(context, hg_h5_create(world, path.text, &file));
    for (int row = 0; row < 2; row++) {
        const hg_h5_slab slab = {{row, 0}, {world->rank == row % world->size, 3}};
        assert_ok(context, hg_h5_write_slab(file, "/a/b", (hg_h5_array){HG_H5_DOUBLE, 2, {2, 3}},
                                            slab, values[row]));
    }
    assert_ok(context, hg_h5_commit(file, false));
    hg_h5_end(file);

    hg_complex_float read[4];
    const hg_h5_slab corner = {{0, 1}, {2, 2}};
    const hg_complex_float expected[4] = {{2, 0}, {3, 0}, {5, 0}, {6, 0}};
    assert_ok(context,
              hg_h5_read_slab(world, path.text, "/a/b", HG_H5_COMPLEX_FLOAT, corner, read));
    assert_memory_equal(read, expected, sizeof read);
    assert_int_equal(hg_h5_read_slab(world, path.text, "/b", HG_H5_DOUBLE, corner, read),
                     HG_BAD_INPUT);
    assert_non_null(strstr(context->error, "/a/b"));
    remove_path(world, &path);
}

/* Transfers above 1 GiB are cut like this; here the limit is a few items. */
static void pieces_cover_a_slab_in_memory_order(void **state) {
    (void)state;
    const hg_h5_slab slab = {{1, 2, 3}, {3, 4, 5}};
    for (int64_t limit = 1; limit <= 61; limit++) {
        const hg_h5_pieces pieces = hg_h5_cut(slab, 3, limit);
        int64_t covered = 0;
        for (int64_t index = 0; index < pieces.count; index++) {
            hg_h5_scope scope;
            hg_h5_enter(&scope);
            const hid_t space = hg_h5_keep(&scope, H5Screate_simple(3, (hsize_t[]){9, 9, 9}, NULL));
            int64_t offset = 0;
            const hid_t memory = hg_h5_select(&scope, &pieces, index, space, &offset);
            hsize_t first[3];
            hsize_t last[3];
            assert_true(hg_h5_ok(&scope, H5Sget_select_bounds(space, first, last)));
            assert_int_equal(offset, covered);
            assert_int_equal(((first[0] - 1) * 4 + first[1] - 2) * 5 + first[2] - 3, covered);
            covered += H5Sget_select_npoints(memory);
            assert_int_equal(((last[0] - 1) * 4 + last[1] - 2) * 5 + last[2] - 3, covered - 1);
            assert_true(covered - offset <= limit);
            hg_h5_leave(&scope);
        }
        assert_int_equal(covered, 60);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gauge_files_come_back_bit_for_bit_on_another_grid),
        cmocka_unit_test(a_file_that_changes_after_it_was_read_ahead_is_read_again),
        cmocka_unit_test(a_draft_keeps_a_second_writer_away),
        cmocka_unit_test(slabs_may_be_empty_and_reals_read_as_complex),
        cmocka_unit_test(pieces_cover_a_slab_in_memory_order),
    };
    return hg_run_tests(argc, argv, tests, HG_COUNT_OF(tests));
}
