#include "multigrid/setup/improvement.h"

#include <math.h>

/* The figures were measured on quenched fields with beta from 5.7 to 6.2. */
static const double ROUND_COST = 12; /* iterations on 12 columns */
static const double USUAL_BEST_PACE = 2.2;
static const double EXPECTED_GAIN = 0.6, POOR_GAIN = 0.25; /* shares of the gap to the best pace */
/* Above these paces, rounds are worth trying even after a poor one, and the first will not do. */
static const double SLOW_PACE = 6, STALLED_PACE = 12;
static const double FADING = 0.85;
/* A lone low mode may take this many rounds to find, in any precision. They cost about as much as
 * leaving 16 bits does. A cycle that stands still after two no longer improves its vectors. */
enum { PATIENT_ROUNDS = 4, FEWEST_ROUNDS = 2 };
static const double STANDING_PACE = 100;
/* An iteration that gains fewer digits is idle, and two in a row are a standstill. */
static const double IDLE_GAIN = 0.1;
static const double SEARCH_COST = 0.6; /* of a round */
enum { QUICK_START = 3, SETTLING = 1, FIRST_SAMPLES = 3, LATER_SAMPLES = 5 };

hg_improvement hg_improvement_start(int columns) {
    /* An iteration reads the operators once, which costs as much as about four columns. */
    return (hg_improvement){.round_cost = ROUND_COST * (12 + 4) / (columns + 4),
                            .best_pace = USUAL_BEST_PACE};
}

static void forget_pace(hg_improvement *improvement, int unsettled) {
    improvement->unsettled = unsettled;
    improvement->samples = 0;
    improvement->iterations = improvement->digits = 0;
}

void hg_note_new_solve(hg_improvement *improvement) {
    forget_pace(improvement, QUICK_START);
}

void hg_note_iteration(hg_improvement *improvement, double digits) {
    const bool is_idle = digits < IDLE_GAIN;
    improvement->idle_iterations += is_idle && improvement->was_idle;
    improvement->was_idle = is_idle;
    improvement->digits_gained += digits;
    if (improvement->unsettled > 0) {
        improvement->unsettled--;
        return;
    }
    improvement->samples++;
    improvement->iterations = FADING * improvement->iterations + 1;
    improvement->digits = FADING * improvement->digits + digits;
}

double hg_pace(const hg_improvement *improvement) {
    if (improvement->samples < (improvement->rounds ? LATER_SAMPLES : FIRST_SAMPLES))
        return 0;
    return improvement->iterations / fmax(improvement->digits, 1e-3);
}

int hg_rounds_that_pay(hg_improvement *improvement, double digits_ahead) {
    const double pace = hg_pace(improvement);
    const double before = improvement->pace_before;
    if (pace == 0)
        return 0;
    if (before > 0 && pace < SLOW_PACE &&
        before - pace < POOR_GAIN * (before - improvement->best_pace))
        improvement->best_pace = fmax(pace, before);
    if (before > 0 &&
        improvement->rounds >= (pace > STANDING_PACE ? FEWEST_ROUNDS : PATIENT_ROUNDS))
        improvement->has_backfired = pace > fmin(STALLED_PACE, fmax(SLOW_PACE, before));
    improvement->pace_before = 0;
    const double saving = EXPECTED_GAIN * (pace - improvement->best_pace) * digits_ahead;
    if (saving <= improvement->round_cost || improvement->rounds >= HG_MAX_IMPROVEMENTS)
        return 0;
    const bool is_stalled = pace > STALLED_PACE && saving > 2 * improvement->round_cost;
    const int rounds =
        is_stalled && !improvement->rounds && !improvement->takes_single_rounds ? 2 : 1;
    improvement->rounds += rounds;
    improvement->pace_before = pace;
    improvement->idle_iterations = 0;
    improvement->digits_gained = 0;
    improvement->was_idle = improvement->has_searched = false;
    forget_pace(improvement, SETTLING);
    return rounds;
}

bool hg_search_pays(hg_improvement *improvement, double digits_ahead) {
    /* The shortest standstill counts once, and has a slow iteration after its two. */
    const double saving =
        3 * improvement->idle_iterations * digits_ahead / fmax(improvement->digits_gained, 1);
    if (improvement->has_searched || saving <= SEARCH_COST * improvement->round_cost)
        return false;
    improvement->has_searched = true;
    return true;
}
