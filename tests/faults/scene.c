#include "tests/faults/scene.h"

#include "app/cli/commands.h"
#include "io/gauge/file.h"
#include "io/path.h"

#include <glob.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FILES = 16, PATIENCE_SECONDS = 60 };

typedef struct {
    int count;
    struct {
        char name[32];
        char *bytes;
        size_t size;
    } file[MAX_FILES];
} snapshot;

typedef struct {
    hg_status status;
    int messages, occasions; /* of all ranks, and of the one with most */
} outcome;

static char directory[64];
static char printed[2 * HG_MESSAGE_BYTES];
static char circumstances[96];
static FILE *terminal;

/* A job that hangs or aborts has failed the test. */
static void report_hang(int number) {
    (void)number;
    static const char TEXT[] = ", the job hangs\n";
    _exit(write(STDERR_FILENO, circumstances, strlen(circumstances)) < 0 ||
          write(STDERR_FILENO, TEXT, sizeof TEXT - 1) != 0);
}

int MPI_Abort(MPI_Comm comm, int status) {
    fprintf(terminal, "%s, the job was aborted: %s\n", circumstances, printed);
    return PMPI_Abort(comm, status);
}

static glob_t list_files(void) {
    glob_t found = {0};
    const int result = glob("*", 0, NULL, &found);
    assert_true((result == 0 || result == GLOB_NOMATCH) && found.gl_pathc <= MAX_FILES);
    return found;
}

static FILE *open_file(const char *name, const char *mode) {
    FILE *file = fopen(name, mode);
    if (file)
        return file;
    perror(name);
    abort();
}

void write_file(const char *name, const void *bytes, size_t size) {
    FILE *file = open_file(name, "wb");
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static snapshot take_snapshot(hg_pool *pool) {
    glob_t found = list_files();
    snapshot taken = {.count = (int)found.gl_pathc};
    for (int i = 0; i < taken.count; i++) {
        snprintf(taken.file[i].name, sizeof taken.file[i].name, "%s", found.gl_pathv[i]);
        FILE *file = open_file(found.gl_pathv[i], "rb");
        assert_int_equal(fseek(file, 0, SEEK_END), 0);
        const size_t size = taken.file[i].size = (size_t)ftell(file);
        assert_ok(pool->context, HG_ALLOCATE(pool, HG_HOST, taken.file[i].bytes, size));
        assert_int_equal(pread(fileno(file), taken.file[i].bytes, size, 0), size);
        assert_int_equal(fclose(file), 0);
    }
    globfree(&found);
    return taken;
}

static void restore(const snapshot *state) {
    glob_t found = list_files();
    for (size_t i = 0; i < found.gl_pathc; i++)
        assert_int_equal(unlink(found.gl_pathv[i]), 0);
    globfree(&found);
    for (int i = 0; i < state->count; i++)
        write_file(state->file[i].name, state->file[i].bytes, state->file[i].size);
}

static int find_file(const snapshot *state, const char *name) {
    int index = state->count - 1;
    while (index >= 0 && strcmp(state->file[index].name, name) != 0)
        index--;
    return index;
}

int enter_scratch_directory(void **state) {
    const hg_comm *world = *state;
    terminal = stderr;
    snprintf(directory, sizeof directory, "%s/halogrid-faults-XXXXXX",
             access("/dev/shm", W_OK) == 0 ? "/dev/shm" : P_tmpdir);
    if (world->rank == 0 && !mkdtemp(directory))
        return -1;
    assert_ok(world->context, hg_broadcast(world, directory, sizeof directory, 0));
    return chdir(directory);
}

int leave_scratch_directory(void **state) {
    const hg_comm *world = *state;
    assert_ok(world->context, hg_agree(world, HG_OK));
    if (world->rank > 0)
        return chdir("/");
    restore(&(snapshot){0});
    return chdir("/") || rmdir(directory);
}

/* Only a run that did not finish may leave any. Without it, each trial does the same work. */
static void discard_progress(hg_status status) {
    glob_t found = {0};
    const bool exists = glob("*.kept", 0, NULL, &found) == 0;
    assert_false(exists && status == HG_OK);
    for (size_t i = 0; exists && i < found.gl_pathc; i++)
        hg_remove_folder(found.gl_pathv[i]);
    globfree(&found);
}

static outcome run(const hg_comm *world, const char *config, bool overwrite, injection wanted) {
    if (world->rank == 0)
        write_file("job.ini", config, strlen(config));
    char *device = world->context->device.is_gpu ? "run.device=gpu" : "run.device=cpu";
    const hg_arguments arguments = {
        .file = "job.ini", .settings = {1, &device}, .overwrite = overwrite};
    hg_session session;
    hg_session_open(&session, world->mpi);
    session.context.log = NULL;
    *printed = '\0';
    stderr = fmemopen(printed, sizeof printed, "w");
    assert_true(stderr && setvbuf(stderr, NULL, _IONBF, 0) == 0);
    fault = wanted;
    signal(SIGALRM, report_hang);
    alarm(PATIENCE_SECONDS);
    outcome result = {.status = hg_command_run(&session, &arguments)};
    int most[] = {fault.seen, (int)result.status, -(int)result.status};
    fault = (injection){0};
    assert_int_equal(fclose(stderr), 0);
    stderr = terminal;
    assert_int_equal(session.context.device.bytes_in_use, 0);
    hg_session_close(&session);
    if (world->rank == 0)
        discard_progress(result.status);
    alarm(0);

    for (const char *text = printed; (text = strstr(text, "halogrid: ")); text++)
        result.messages++;
    int speaker = result.messages ? world->rank : world->size - 1;
    assert_ok(world->context, hg_allreduce(world, &speaker, 1, MPI_INT, MPI_MIN));
    assert_ok(world->context, hg_broadcast(world, printed, sizeof printed, speaker));
    assert_ok(world->context, hg_allreduce(world, &result.messages, 1, MPI_INT, MPI_SUM));
    assert_ok(world->context, hg_allreduce(world, most, HG_COUNT_OF(most), MPI_INT, MPI_MAX));
    assert_int_equal(most[1], -most[2]);
    result.occasions = most[0];
    return result;
}

static const char *result_of(const scene *job) {
    return strstr(job->config, "{id}") ? "out2.h5" : "out.h5";
}

/* A weighted sum of the answer's numbers. All else in the file must be readable too. */
static double read_answer(hg_pool *pool, const scene *job) {
    hg_h5_array array;
    hg_h5_slab all = {0};
    hg_complex *values = NULL;
    FILE *nowhere = open_file("/dev/null", "w");
    assert_ok(pool->context, hg_h5_summarise(pool->context, result_of(job), nowhere));
    assert_int_equal(fclose(nowhere), 0);
    assert_ok(pool->context, hg_h5_describe(pool->context, result_of(job), job->answer, &array));
    int64_t count = 1;
    for (int axis = 0; axis < array.axes; axis++)
        count *= all.count[axis] = array.shape[axis];
    assert_ok(pool->context, HG_ALLOCATE(pool, HG_HOST, values, count));
    assert_ok(pool->context, hg_h5_read_alone(pool->context, result_of(job), job->answer,
                                              HG_H5_COMPLEX_DOUBLE, all, values));
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += (double)(i + 1) * hypot(values[i].re, values[i].im);
    return sum;
}

typedef struct {
    const scene *job;
    const char *cause;
    snapshot before, clean;
    double answer;
} expectation;

#define expect(condition)                                                                          \
    if (!(condition))                                                                              \
    fail_msg("%s, %s is false. Status %d: %s", circumstances, #condition, result.status, printed)

/* Other outputs than the last result may have been finished before the fault. */
static void judge(hg_pool *pool, const expectation *wanted, outcome result) {
    const snapshot now = take_snapshot(pool);
    const bool has_failed = result.status != wanted->job->status;
    const bool has_teams = strstr(wanted->job->config, "teams = 2"); /* each reports for itself */
    expect(result.messages == (result.status != HG_OK) ||
           (has_teams && has_failed && result.messages == 2));
    expect(!has_failed || (result.status == HG_SYSTEM && strstr(printed, wanted->cause)));
    expect(has_failed ? now.count >= wanted->before.count : now.count == wanted->clean.count);
    expect(has_failed || fabs(read_answer(pool, wanted->job) / wanted->answer - 1) < 1e-7);
    for (int i = 0; i < now.count; i++) {
        const char *name = now.file[i].name;
        const int old = find_file(&wanted->before, name);
        const int whole = find_file(&wanted->clean, name);
        expect(whole >= 0);
        if (old >= 0 && now.file[i].size == wanted->before.file[old].size &&
            memcmp(now.file[i].bytes, wanted->before.file[old].bytes, now.file[i].size) == 0)
            continue;
        expect(!has_failed || strcmp(name, result_of(wanted->job)) != 0);
        if (strncmp(name, "out", 3) == 0)
            expect(hg_h5_has(name, "/timings/total"));
    }
}

/* A saved field, under its own name, is whole. */
static void verify_fields(const hg_comm *world, const hg_comm *alone, hg_pool *pool) {
    glob_t found = {0};
    const bool exist = glob("field*", 0, NULL, &found) == 0;
    for (size_t i = 0; exist && i < found.gl_pathc; i++) {
        hg_gauge_file file;
        hg_grid grid;
        hg_complex *links = NULL;
        assert_ok(world->context,
                  hg_gauge_file_probe(world->context, found.gl_pathv[i], NULL, &file));
        assert_ok(world->context, hg_grid_create(world->context, file.size, NULL, 1, 0, &grid));
        assert_ok(world->context,
                  HG_ALLOCATE(pool, HG_HOST, links, hg_volume(file.size) * HG_COMPLEX_PER_SITE));
        assert_ok(world->context, hg_gauge_file_read(alone, &grid, &file, links));
    }
    globfree(&found);
}

static int rehearse(const hg_comm *world, hg_pool *pool, fault_kind kind, expectation *wanted) {
    const scene *job = wanted->job;
    snprintf(circumstances, sizeof circumstances, "without a fault");
    if (job->earlier) {
        const outcome result = run(world, job->earlier, true, (injection){0});
        expect(result.status == HG_OK || result.status == HG_STOPPED);
    }
    if (world->rank == 0) {
        write_file("job.ini", job->config, strlen(job->config));
        if (job->overwrite)
            write_file(result_of(job), "an earlier result", strlen("an earlier result"));
        wanted->before = take_snapshot(pool);
    }
    const outcome result = run(world, job->config, job->overwrite, (injection){.kind = kind});
    expect(result.status == job->status && result.occasions > 0);
    if (world->rank == 0) {
        wanted->clean = take_snapshot(pool);
        wanted->answer = read_answer(pool, job);
    }
    return result.occasions;
}

/* HALOGRID_LONG_TESTS tries every occasion. HALOGRID_SWEEP_RUNS=N tries about N, for slow runs. */
static int choose_stride(int trials, int usual) {
    if (getenv("HALOGRID_LONG_TESTS"))
        return 1;
    const char *text = getenv("HALOGRID_SWEEP_RUNS");
    const long runs = text ? strtol(text, NULL, 10) : 0;
    const int stride = runs > 0 ? (int)(trials / runs) : 0;
    return HG_MAX(usual, stride + (stride % 3 == 0));
}

void sweep(const hg_comm *world, const scene *job, fault_kind kind, const char *cause, int stride) {
    static const char *const VICTIMS[] = {"the first rank", "the last rank", "all ranks"};
    hg_pool lasting = {.context = world->context};
    hg_comm alone;
    assert_ok(world->context, hg_comm_split(world, world->rank, &alone));
    stops_early = job->status == HG_STOPPED;
    expectation wanted = {.job = job, .cause = cause};
    const int occasions = rehearse(world, &lasting, kind, &wanted);
    int runs = 0;
    int failures = 0;
    stride = choose_stride(3 * occasions, stride);
    for (int trial = 0; trial < 3 * occasions; trial += stride) {
        const int victim = trial % 3;
        const bool is_hit = victim == 2 || world->rank == victim * (world->size - 1);
        const injection injected = {is_hit ? kind : NO_FAULT, 1 + trial / 3, 0};
        snprintf(circumstances, sizeof circumstances, "at occasion %d on %s", injected.at,
                 VICTIMS[victim]);
        if (world->rank == 0)
            restore(&wanted.before);
        const outcome result = run(world, job->config, job->overwrite, injected);
        runs++;
        failures += result.status != job->status;
        hg_pool pool = {.context = world->context};
        if (world->rank == 0) {
            judge(&pool, &wanted, result);
            verify_fields(world, &alone, &pool);
        }
        hg_pool_release(&pool);
    }
    print_message("%d occasions; %d of %d runs failed cleanly\n", occasions, failures, runs);
    assert_true(3 * failures > runs);
    hg_comm_destroy(&alone);
    hg_pool_release(&lasting);
}
