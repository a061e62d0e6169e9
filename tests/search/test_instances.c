#include "io/flowshop/instance.h"
#include "tests/search/random_table.h"
#include "tests/support/harness.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static hg_status read_as(hg_pool *pool, const char *text, hg_instance_request request,
                         hg_instance *instance) {
    char path[] = P_tmpdir "/halogrid-instance-XXXXXX";
    const int file = mkstemp(path);
    assert_true(file >= 0);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    assert_int_equal(close(file), 0);
    request.max_jobs = 1000;
    request.max_machines = 60;
    request.max_total = 1000000000;
    const hg_status status = hg_instance_read(pool, path, request, instance);
    assert_int_equal(unlink(path), 0);
    return status;
}

static hg_status read_from(hg_pool *pool, const char *text, int index, hg_instance *instance) {
    return read_as(pool, text, (hg_instance_request){.index = index}, instance);
}

static void assert_reads(hg_context *context, const char *text, int index, int jobs, int machines,
                         const int32_t *times) {
    hg_pool pool = {.context = context};
    hg_instance instance;
    if (read_from(&pool, text, index, &instance) != HG_OK)
        fail_msg("%s, for\n%s", context->error, text);
    if (instance.jobs != jobs || instance.machines != machines ||
        memcmp(instance.times, times, sizeof *times * jobs * machines) != 0)
        fail_msg("misread as %d x %d:\n%s", instance.jobs, instance.machines, text);
    hg_pool_release(&pool);
}

static void every_layout_gives_the_same_times(void **state) {
    hg_context *context = ((const hg_comm *)*state)->context;
    static const int32_t TIMES[] = {11, 12, 13, 21, 22, 23, 31, 0, 33, 41, 42, 43};
    static const char *const TEXTS[] = {
        "4 3\n11 21 31 41\n12 22 0 42\n13 23 33 43\n",
        "# a comment, 1, 2\n\n4\t3\r11\t21\t31\t41\r12\t22\t0\t42\r13\t23\t33\t43",
        "4,3,,\n11,21,31,41\n12,22,0,42\n13,23,33,43\n",
        // NOLINTNEXTLINE(bugprone-suspicious-missing-comma)
        "number of jobs, number of machines, initial seed, upper bound and lower bound :\n"
        "   4   3   873654221   1278   1232\nprocessing times :\n 11 21 31 41\n 12 22  0 42\n 13 "
        "23 33 43\n",
        " 4 3\r\n 0 11 1 12 2 13\r\n 0 21 1 22 2 23\r\n 0 31 1 0 2 33\r\n 0 41 1 42 2 43\r\n",
        "4  "
        "3\n\t0\t11\t1\t12\t2\t13\n\t0\t21\t1\t22\t2\t23\n\t0\t31\t1\t0\t2\t33\n\t0\t41\t1\t42\t2\t"
        "43\n",
        "+++++\ninstance car1\n+++++\nCarlier 4x3 instance\n4 3\n0 11 1 12 2 13\n0 21 1 22 2 23\n"
        "0 31 1 0 2 33\n0 41 1 42 2 43\n+++++ END OF DATA +++++\n",
        "11,12,13\n21,22,23\n31,0,33\n41,42,43\n",
        "\xEF\xBB\xBFM1,M2,M3\r\n11,12,13\r\n21,22,23\r\n31,0,33\r\n41,42,43\r\n,,\r\n",
        "job,saw,drill,sand\n7,11,12,13\n9,21,22,23\n12,31,0,33\n15,41,42,43\n",
        "Week 3;;;\n;;;\nJob;A;B;C\n\"a; b\";11,0;12;13\nc;21;22;23\nd;31;0;33\ne;41;42;43\n",
        "job,\"A\r\nmin\",B,C\n\"a \"\"b\"\"\nc\",11,12,13\nd,21,22,23\ne,31,0,33\nf,41,42,43\n",
        ",1,2,3\n1,11,12,13\n2,21,22,23\n3,31,0,33\n4,41,42,43\n",
        "job,A,B,C,Total\na,11,12,13,36\nb,21,22,23,66\nc,31,0,33,64\nd,41,42,43,126\nTotal,104,76,"
        "112,292\n",
        "A,B,C,note\n11,12,13,rush\n21,22,23\n31,0,33,\n41,42,43,late\n",
        "machine,J1,J2,J3,J4\nsaw,11,21,31,41\ndrill,12,22,0,42\nsand,13,23,33,43\n",
        "4\t3\n11\t12\t13\t\n21\t22\t23\t\n31\t0\t33\t\n41\t42\t43\t\n",
        "4\n3\n11 12 13\n21 22 23\n31 0 33\n41 42 43",
        "NAME: a\nMachines = 3\nJOBS:4\nTIMES:\n11 21 31 41\n12 22 0 42\n13 23 33 43\n",
        "Machine A,Machine B,Machine C\n11,12,13\n21,22,23\n31,0,33\n41,42,43\n",
        "Stage I,Stage II,Stage III\n11,12,13\n21,22,23\n31,0,33\n41,42,43\n",
        "```csv\nA,B,C\n11,12,13\n21,22,23\n31,0,33\n41,42,43\n```\n",
        "1 saw,2 drill,3 sand\n11,12,13\n21,22,23\n31,0,33\n41,42,43\n",
        "A,B,Total inspection\n11,12,13\n21,22,23\n31,0,33\n41,42,43\n",
        "Job-ID,A,B,C\n17,11,12,13\n9,21,22,23\n31,31,0,33\n48,41,42,43\n",
        "Unnamed: 0,A,B,C\n0,11,12,13\n2,21,22,23\n5,31,0,33\n6,41,42,43\n",
        "Job\\Machine,1,2,3\n1,11,12,13\n2,21,22,23\n3,31,0,33\n4,41,42,43\n",
        ",a,b,c,d\nM1 saw,11,21,31,41\nM2 drill,12,22,0,42\nM3 sand,13,23,33,43\n",
        "Machine name,a,b,c,d\nsaw,11,21,31,41\ndrill,12,22,0,42\nsand,13,23,33,43\n",
        "M8 bolt,11,12,13\nb,21,22,23\nc,31,0,33\nGrand piano,41,42,43,rush\n",
        "Auftrag,A,B,C\n1,11,12,13\n2,21,22,23\n3,31,0,33\n4,41,42,43\n",
        ",Job 1,Job 2,Job 3,Job 4\nsaw,11,21,31,41\ndrill,12,22,0,42\nsand,13,23,33,43\n",
        "Job,1,2,3,4\nMachine 1,11,21,31,41\nMachine 2,12,22,0,42\nMachine 3,13,23,33,43\n",
        "M1\t11\t21\t31\t41\nM2\t12\t22\t0\t42\nM3\t13\t23\t33\t43\n"};
    for (int i = 0; i < HG_COUNT_OF(TEXTS); i++)
        assert_reads(context, TEXTS[i], 0, 4, 3, TIMES);
}

static void similar_layouts_are_told_apart(void **state) {
    hg_context *context = ((const hg_comm *)*state)->context;
    static const int32_t TIMES[] = {0, 5, 7, 6, 1, 8, 9, 4};
    assert_reads(context, "4 2\n0 7 1 9\n5 6 8 4\n", 0, 4, 2, TIMES);
    assert_reads(context, "4 2\n0 0 1 5\n0 7 1 6\n0 1 1 8\n0 9 1 4\n", 0, 4, 2, TIMES);
    assert_reads(context, "0,5\n7,6\n1,8\n9,4\n", 0, 4, 2, TIMES);
    assert_reads(context, "Order picking,Part washing\n0,5\n7,6\n1,8\n9,4\n", 0, 4, 2, TIMES);
    assert_reads(context, "saw,oven\n35,120\n15,180\n25,120\n", 0, 3, 2,
                 (int32_t[]){35, 120, 15, 180, 25, 120});
    assert_reads(context, "5,0,0\n5,0,0\n5,0,0\n5,0,0\n", 0, 4, 3,
                 (int32_t[]){5, 0, 0, 5, 0, 0, 5, 0, 0, 5, 0, 0});
    assert_reads(context, "1 1\n3\nnext\n4 2\n0 7 1 9\n5 6 8 4\n", 1, 4, 2, TIMES);
}

static void errors_name_the_line(void **state) {
    hg_context *context = ((const hg_comm *)*state)->context;
    static const char *const CASES[][2] = {
        {"3 2\n1 2 3\n4 -5 6\n", "line 3: the time -5 is negative"},
        {"3 2\n1 2 3\n\n4 6\n", "line 4: a time is missing"},
        {"3 2\n1 2\n4 5 6\n", "line 2: a time is missing"},
        {"3 2\n1 2 3\n", "line 2: the file ends"},
        {"3 2\n1 2 3\n4 5 6\n7 8 9\n", "line 4: this row of times is one more"},
        {"3 2\n1 2 99999999999999999999\n4 5 6\n", "line 2: the time 99999999999999999999 is too"},
        {"3 2\n1 2 600000000\n4 5 600000000\n", "line 3: the time 600000000 is too large"},
        {"3 2\n1 2.5 3\n4 5 6\n", "line 2: the time 2.5 is not a whole"},
        {"3 2\n1 2 3\n4 x 6\n", "line 3: 'x' in column 2"},
        {"0 2\n", "line 1: the counts of jobs and machines must be"},
        {"3 2\n0 1 1 2\n1 3 0 4\n0 5 1 6\n", "line 3: pair 1 names machine 1"},
        {"job,A,B,C\nx,1,,3\ny,4,5,6\n", "line 2: the time in column 3 is missing"},
        {"job,A,B,C\nx,1,2,3\ny,4,5,\n", "line 3: the time in column 4 is missing"},
        {"job,A,B,C\nx,,,\ny,4,5,6\n", "line 2: the time in column 2 is missing"},
        {"job,A,B,C\nx,1,2,3\ny,,,\n", "line 3: the time in column 2 is missing"},
        {"job,A,B,C\nx,n/a,n/a,n/a\ny,4,5,6\n", "line 2: 'n/a' in column 2"},
        {"A,B,C\n,2,3\n4,5,6\n", "line 2: the time in column 1 is missing"},
        {"A,B,C\n2,3,\n4,5,6\n7,8,9\n", "line 2: the time in column 3 is missing"},
        {"A,B,C\n1,2,3\n#N/A,5,6\n", "line 3: '#N/A' in column 1"},
        {"job,A,B\n\"a\nb\",1,2\nc,x,4\n", "line 4: 'x' in column 2"},
        {"1,2,3\n4,5,6,7\n", "line 1: it has 3 cells"},
        {"A;B;C\n1;2.000;3\n4;5;6\n", "line 2: '2.000' could be"},
        {"2,2\n1,2\n3,4\n", "line 1: this could be the size"},
        {"job,machine,time\n1,1,5\n1,2,6\n", "line 1: this is a list of operations"},
        {"1 2 3\n4 5 6\n", "line 1: expected the counts"},
        {"A,B,Summe\n5,2,7\n3,1,4\n", "column 3 is the sum"},
        {"5,2,9\n3,1,4\n8,3,13\n", "row 3 is the sum"},
        {"5,2,9\n3,1,4\n8,3,13\n4,2,7\n", "row 3 is the sum"},
        {"7,7,7\n5,2,9\n3,1,4\n8,3,13\n9,9,2\n", "row 4 is the sum"},
        {"50,20\n30,40\n11,5\n91,66\n", "row 4 is the sum"},
        {"A,B,Total time\n5,2,12\n3,1,9\n", "column 3 is the sum"},
        {"35,20,45\n15,30,25\n25,10,15\n25,20,28\n", "row 4 is the mean"},
        {"35,20,45\n15,30,25\n25,10,55\n35,30,55\n", "row 4 is the mean or the maximum"},
        {"A,Lot,B,Due\n5,1057,9,4600\n7,1041,4,4600\n", "column 2 exceeds"},
        {"Part code,A,B\n17,5,9\n23,3,4\n31,1,1\n", "column 1 may hold labels"},
        {"Job code,A,B\n17,5,9\n12,3,4\n", "column 1 may hold labels"},
        {"x,Step,Time\na,1,5\na,2,9\nb,1,4\nb,2,7\nc,1,8\nc,2,3\n", "list of operations"},
        {"x,Step,Time\na,1,5\na,2,9\na,3,4\nb,1,7\nb,2,8\nc,1,3\n", "list of operations"},
        {"#REF!,2,5\n#REF!,1,9\n", "'#REF!' in column 1"},
        {"A,B,C\n5,2,#REF!\n3,1,#REF!\n", "'#REF!' in column 3"},
        {"a,35 min,20 min\nb,15,30\nc,25,10\n", "times with units"},
        {"a,35 Std,20 Std\nb,15,30\nc,25,10\n", "times with units"},
        {"A,B,C\n5,2,#REF!\n3,1,n/a\n", "'#REF!' in column 3"},
        {"10,20,30\n5,2,9\n3,1,4\n", "row 1 counts up"},
        {"0,1,2\n5,2,9\n3,1,4\n", "row 1 counts up"},
        {"Los,A,B\n10,5,9\n20,3,4\n30,1,1\n40,7,7\n", "column 1 counts up"},
        {"Work order,A,B\n7,5,9\n12,3,4\n", "column 1 has no name, or one that labels have"},
        {"Los,A,B\n1057,7,9\n1041,12,4\n", "column 1 exceeds"},
        {"job,M1,M2,weight\na,5,9,2\nb,3,4,1\n", "column 4 is named unlike"},
        {"a,5,7\nb,3,4\nTotal,8,11\nLongest,5,7\n", "row 3 is named unlike"},
        {"M6,5,2,9\nM8,3,1,5\n", "Set flowshop.rows"},
        {"Job,1,2,3\nsaw,5,2,9\ndrill,3,1,5\n", "Set flowshop.rows"},
        {"3\n3\n5 2 9\n3 1 4\n8 3 1\n", "Set flowshop.rows"},
        {"", "no table of times"}};
    hg_pool pool = {.context = context};
    hg_instance instance;
    for (int i = 0; i < HG_COUNT_OF(CASES); i++) {
        const hg_status status = read_from(&pool, CASES[i][0], 0, &instance);
        if (status != HG_BAD_INPUT || !strstr(context->error, CASES[i][1]))
            fail_msg("status %d and '%s', not '%s'", status, context->error, CASES[i][1]);
    }
    assert_int_equal(read_from(&pool, "1 1\n3\n", 1, &instance), HG_BAD_INPUT);
    assert_int_equal(hg_instance_taillard(&pool, "ta121", &instance), HG_BAD_INPUT);
    hg_pool_release(&pool);
}

static void the_user_settles_doubts(void **state) {
    hg_pool pool = {.context = ((const hg_comm *)*state)->context};
    static const int32_t TIMES[] = {5, 2, 3, 1};
    static const struct {
        const char *text, *cells;
        hg_instance_rows rows;
    } CASES[] = {{"2 2\n5 2\n3 1\n", NULL, HG_ROWS_ARE_JOBS},
                 {"2\n2\n5 3\n2 1\n", NULL, HG_ROWS_ARE_MACHINES},
                 {"saw 5 3\ndrill 2 1\n", NULL, HG_ROWS_ARE_MACHINES},
                 {"Plan 7\n\n1041,5,2,7\n1057,3,1,4\n,8,3,11\n", "b3:C4", HG_ROWS_UNSTATED}};
    for (int i = 0; i < HG_COUNT_OF(CASES); i++) {
        hg_cell_range range;
        hg_instance instance;
        hg_instance_request request = {.rows = CASES[i].rows};
        if (CASES[i].cells) {
            assert_ok(pool.context, hg_parse_cell_range(pool.context, CASES[i].cells, &range));
            request.cells = &range;
        }
        assert_ok(pool.context, read_as(&pool, CASES[i].text, request, &instance));
        assert_true(instance.jobs == 2 && instance.machines == 2);
        assert_memory_equal(instance.times, TIMES, sizeof TIMES);
    }
    hg_pool_release(&pool);
}

static bool is_same(const hg_instance *instance, const random_table *table) {
    return instance->jobs == table->jobs && instance->machines == table->machines &&
           memcmp(instance->times, table->times, sizeof(int32_t) * table->jobs * table->machines) ==
               0;
}

static void random_tables_are_read_rightly_or_refused(void **state) {
    enum { TRIALS = 3000 };
    hg_pool pool = {.context = ((const hg_comm *)*state)->context};
    int plain = 0;
    int plain_and_read = 0;
    for (int seed = 0; seed < TRIALS; seed++) {
        const random_table table = draw_table(seed);
        hg_instance instance;
        hg_status status =
            read_as(&pool, table.text, (hg_instance_request){.rows = table.stated}, &instance);
        if (status == HG_OK ? !is_same(&instance, &table) : status != HG_BAD_INPUT)
            fail_msg("seed %d is misread:\n%s", seed, table.text);
        plain += table.is_plain;
        plain_and_read += table.is_plain && status == HG_OK;
        status =
            read_as(&pool, table.text,
                    (hg_instance_request){.rows = table.rows, .cells = &table.cells}, &instance);
        if (status != HG_OK || !is_same(&instance, &table))
            fail_msg("the keys do not settle seed %d: %s\n%s", seed, pool.context->error,
                     table.text);
        hg_pool_release(&pool);
    }
    /* A few look like totals or labels by chance. */
    print_message("%d of %d tables without a trap were read\n", plain_and_read, plain);
    assert_true(plain > TRIALS / 10 && plain_and_read > 0.95 * plain);
}

/* The sums of the times in Taillard's files, for the first and the last instance. */
static void the_generator_gives_taillards_times(void **state) {
    hg_pool pool = {.context = ((const hg_comm *)*state)->context};
    static const char *const NAMES[] = {"ta001", "TA120"};
    static const int SUMS[] = {5153, 499516};
    for (int i = 0; i < HG_COUNT_OF(NAMES); i++) {
        hg_instance instance;
        assert_ok(pool.context, hg_instance_taillard(&pool, NAMES[i], &instance));
        int sum = 0;
        for (int k = 0; k < instance.jobs * instance.machines; k++)
            sum += instance.times[k];
        assert_int_equal(sum, SUMS[i]);
    }
    hg_pool_release(&pool);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_layout_gives_the_same_times),
                                       cmocka_unit_test(similar_layouts_are_told_apart),
                                       cmocka_unit_test(errors_name_the_line),
                                       cmocka_unit_test(the_user_settles_doubts),
                                       cmocka_unit_test(random_tables_are_read_rightly_or_refused),
                                       cmocka_unit_test(the_generator_gives_taillards_times)};
    return hg_run_tests(argc, argv, tests, HG_COUNT_OF(tests));
}
