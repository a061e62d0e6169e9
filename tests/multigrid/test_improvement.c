/* The rule that decides on rounds of improvement, fed with made-up solves. */
#include "multigrid/setup/improvement.h"
#include "tests/support/harness.h"

enum { DIGITS = 10 };

/* The rounds taken in `solves` solves, if each round leaves `kept` of the gap to the pace `best`.
 */
static int count_rounds(int solves, double pace, double best, double kept) {
    hg_improvement improvement = hg_improvement_start(12);
    for (int solve = 0; solve < solves; solve++) {
        hg_note_new_solve(&improvement);
        double digits = DIGITS;
        for (int iteration = 0; digits > 0 && iteration < 1000; iteration++) {
            digits -= 1 / pace;
            hg_note_iteration(&improvement, 1 / pace);
            const double ahead = digits + DIGITS * (solves - 1 - solve);
            for (int rounds = hg_rounds_that_pay(&improvement, ahead); rounds > 0; rounds--)
                pace = best + kept * (pace - best);
        }
    }
    return improvement.rounds;
}

static void an_easy_problem_pays_nothing(void **state) {
    (void)state;
    assert_int_equal(count_rounds(1, 2.8, 2.2, 0.3), 0);
    assert_int_equal(count_rounds(1000, 1.5, 1.5, 0.3), 0);
}

static void more_work_ahead_takes_more_rounds(void **state) {
    (void)state;
    assert_in_range(count_rounds(16, 2.8, 2.2, 0.3), 1, 2);
    assert_true(count_rounds(1000, 2.8, 2.2, 0.3) > count_rounds(16, 2.8, 2.2, 0.3));
}

static void a_hard_problem_is_improved_until_it_is_easy(void **state) {
    (void)state;
    assert_in_range(count_rounds(1, 40, 2, 0.3), 3, 4);
}

static void rounds_that_gain_nothing_end(void **state) {
    (void)state;
    assert_int_equal(count_rounds(1000, 3.5, 3.5, 1), 1);
    assert_int_equal(count_rounds(1, 50, 50, 1), HG_MAX_IMPROVEMENTS);
}

/* `paces` are those before any round, and after each time that some are taken. */
static bool backfires(const double *paces, int count) {
    hg_improvement improvement = hg_improvement_start(12);
    for (int stage = 0, iteration = 0; stage < count && iteration < 40; iteration++) {
        hg_note_iteration(&improvement, 1 / paces[stage]);
        stage += hg_rounds_that_pay(&improvement, DIGITS) > 0;
    }
    return improvement.has_backfired;
}

static void rounds_that_harm_are_noticed(void **state) {
    (void)state;
    assert_true(backfires((double[]){6, 7, 7, 7, 9}, 5));
    assert_true(backfires((double[]){200, 50, 50, 50}, 4));
    assert_true(backfires((double[]){5, 50, 40, 30, 20}, 5));
    assert_false(backfires((double[]){200, 50, 50}, 3));
    assert_true(backfires((double[]){6, 60, 500}, 3));
    assert_false(backfires((double[]){6, 500}, 2));
    assert_false(backfires((double[]){7, 20, 20, 20, 3}, 5));
    assert_false(backfires((double[]){30, 20, 20, 9}, 4));
    assert_false(backfires((double[]){6, 2.5}, 2));
}

/* A solve that gains nothing in `idle` of every 12 iterations. */
static int count_searches(int idle, double digits_ahead) {
    hg_improvement improvement = hg_improvement_start(12);
    int searches = 0;
    for (int iteration = 1; iteration <= 48; iteration++) {
        hg_note_iteration(&improvement, iteration % 12 < idle ? 0 : 0.4);
        searches += iteration % 12 == 0 && hg_search_pays(&improvement, digits_ahead);
    }
    return searches;
}

static void standstills_call_for_one_search_if_much_work_is_ahead(void **state) {
    (void)state;
    assert_int_equal(count_searches(4, DIGITS), 1);
    assert_int_equal(count_searches(4, 1), 0);
    assert_int_equal(count_searches(1, 1000 * DIGITS), 0);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_easy_problem_pays_nothing),
        cmocka_unit_test(more_work_ahead_takes_more_rounds),
        cmocka_unit_test(a_hard_problem_is_improved_until_it_is_easy),
        cmocka_unit_test(rounds_that_gain_nothing_end),
        cmocka_unit_test(rounds_that_harm_are_noticed),
        cmocka_unit_test(standstills_call_for_one_search_if_much_work_is_ahead),
    };
    return hg_run_tests(argc, argv, tests, HG_COUNT_OF(tests));
}
