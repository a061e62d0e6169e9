/* The ranks that make a result together: all of the job's, or with run.teams some of them. */
#ifndef HG_APP_RUN_TEAM_H
#define HG_APP_RUN_TEAM_H

#include "app/run/session.h"
#include "app/run/stop.h"
#include "app/run/task.h"
#include "io/file_digest.h"

/* Must not be moved between hg_team_form and hg_team_disband. */
typedef struct {
    hg_session *session;
    int number;
    hg_comm comm;
    hg_comm agreement; /* for hg_session_agree */
    hg_comm rehearsed; /* what the task gets in a rehearsal */
    hg_job model;      /* of each of its jobs */
    hg_stop stop;
    hg_chain_state chain_state;
    hg_reused_work reused;
    hg_file_reading ahead; /* of the next result's input */

    double last_result_end; /* where the next result's timings start */
    double timed_until;     /* the time before this is in some timer */
    double quickest;        /* of the results computed; 0 before the first */

    FILE *job_log, *own_log; /* the second marks each line with the team's number */
    bool is_within_line;
} hg_team;

/* Collective over the job, whose ranks form `model->teams` teams of neighbours. Until the team is
 * disbanded, which must follow a failure too, the session agrees, reports, logs and stops by team.
 */
hg_status hg_team_form(hg_session *session, const hg_job *model, hg_team *team);

/* Collective over the job. Accepts a zeroed team. */
void hg_team_disband(hg_team *team);

#endif
