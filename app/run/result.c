#include "app/run/result.h"

#include "app/run/job.h"
#include "app/run/progress.h"
#include "app/run/records.h"
#include "app/run/rehearsal.h"
#include "core/timers.h"

#include <math.h>
#include <omp.h>
#include <string.h>

/* A finished result is skipped even if the check fails, as when its input has been archived. */
static hg_status check_unless_finished(const hg_comm *comm, hg_job *job) {
    const hg_status checked = hg_agree(comm, hg_job_check(job));
    const hg_context complaint = *job->context;
    bool finished = false;
    const hg_status found =
        hg_agree(comm, comm->rank == 0 ? hg_job_find_result(job, &finished) : HG_OK);
    hg_standing *standing = &job->records->standing;
    HG_TRY(hg_broadcast(comm, standing, sizeof *standing, 0));
    HG_TRY(hg_broadcast(comm, job->partial_failure, sizeof job->partial_failure, 0));
    job->earlier = *standing == HG_RESULT_SMALLER ? job->config->run.output : NULL;
    job->only_saves = *standing == HG_RESULT_LACKS_SAVES;
    if (*standing == HG_RESULT_FINISHED || checked == HG_OK || found == HG_SYSTEM)
        return found;
    return hg_fail(job->context, checked, "%s", complaint.error);
}

/* The digests of this result's input and of the next take a core each. OpenMP's threads spin at
 * their barriers, so one thread more than there are cores makes a read twice as slow. */
static int threads_for_task(const hg_team *team, const hg_job *job) {
    const int threads = team->session->threads;
    return job->on_gpu ? threads - HG_MIN(2, threads / 4) : threads;
}

static hg_status run_task(hg_team *team, hg_job *job, const char *heading) {
    hg_context *context = job->context;
    if (heading)
        hg_log(context, "\n%s", heading);
    context->detailed_timers = job->config->run.detailed_timings;
    job->records->start = team->last_result_end;
    HG_TRY(hg_start_identifying(job, &team->ahead));
    if (job->next_id >= 0)
        HG_TRY(hg_read_ahead(job, job->next_id, &team->ahead));
    /* The first timer allocates for all. */
    HG_TRY(
        hg_agree(&team->comm, hg_timer_add(context, "startup", 1, hg_now() - team->timed_until)));
    omp_set_num_threads(threads_for_task(team, job));
    const hg_status status =
        hg_session_agree(team->session, hg_tasks[job->config->run.task]->run(job));
    omp_set_num_threads(team->session->threads);
    team->timed_until = hg_now();
    return status;
}

static void restart_timings(hg_team *team) {
    hg_timers_clear(&team->session->context);
    team->last_result_end = team->timed_until = hg_now();
}

static hg_status compute(hg_team *team, hg_job *job, const char *heading) {
    const char *path = job->config->run.output;
    const double start = hg_now();
    job->result = team->session->result;
    if (job->rehearses)
        hg_h5_keep_only(job->result, hg_rehearsal_keeps);
    else
        HG_TRY(hg_h5_expect(job->result, job->result_bytes));
    HG_TRY(run_task(team, job, heading));
    HG_TRY(hg_job_commit(job));
    if (team->comm.rank == 0)
        hg_progress_discard(job);
    hg_log(job->context, "wrote %s after %.2f s", path, hg_now() - start);
    team->quickest = fmin(hg_now() - start, team->quickest > 0 ? team->quickest : INFINITY);
    return HG_OK;
}

/* Changes whenever the result is replaced. */
static hg_file_identity stamp_result(const hg_comm *comm, const hg_job *job) {
    hg_file_identity identity = {"", ""};
    if (comm->rank == 0)
        hg_stamp_file(job->config->run.output, &identity);
    return identity;
}

/* Sets `*must_look_again` if another run finished the result between the look and the lock. */
static hg_status skip_or_compute(hg_team *team, hg_job *job, const char *heading,
                                 hg_outcome *outcome, bool *must_look_again) {
    const hg_comm *comm = &team->comm;
    const char *path = job->config->run.output;
    const hg_file_identity before = stamp_result(comm, job);
    HG_TRY(check_unless_finished(comm, job));
    *outcome = HG_FINISHED_BEFORE;
    if (job->records->standing == HG_RESULT_FINISHED) {
        if (!*job->partial_failure)
            hg_log(job->context, "skipped %s: it is finished, with the same physics", path);
        return HG_OK;
    }
    /* A task that holds a Markov chain in memory must run, to keep it before it stops. */
    if (!team->chain_state.data)
        HG_TRY(hg_stop_poll(&team->stop, team->quickest));
    const hg_status created = hg_h5_create(comm, path, &team->session->result);
    if (hg_h5_is_taken(team->session->result)) {
        *outcome = HG_TAKEN;
        return HG_OK;
    }
    HG_TRY(created);
    *must_look_again = strcmp(before.stamp, stamp_result(comm, job).stamp) != 0;
    HG_TRY(hg_broadcast(comm, must_look_again, sizeof *must_look_again, 0));
    if (*must_look_again)
        return HG_OK;
    if (job->only_saves) {
        hg_log(job->context, "%s is finished, but a file that it saved is missing or has changed",
               path);
        return run_task(team, job, heading);
    }
    *outcome = HG_COMPUTED;
    return compute(team, job, heading);
}

static hg_status attempt(hg_team *team, int id, const char *heading, hg_outcome *outcome,
                         bool *must_look_again) {
    hg_session *session = team->session;
    hg_job job = team->model;
    hg_status status = hg_agree(&team->comm, hg_job_choose(&job, id));
    if (status == HG_OK)
        status = skip_or_compute(team, &job, heading, outcome, must_look_again);
    status = hg_session_agree(session, status);
    const bool has_worked = session->result != NULL;
    hg_h5_end(session->result);
    session->result = NULL;
    if (has_worked)
        restart_timings(team);
    if (status == HG_OK && *outcome != HG_TAKEN && !*must_look_again) {
        if (team->comm.rank == 0)
            hg_job_tidy(&job);
        if (*job.partial_failure)
            status = hg_fail(job.context, HG_NUMERICAL, "%s. The other results are in %s",
                             job.partial_failure, job.config->run.output);
    }
    hg_forget_inputs(&job);
    hg_pool_release(&job.pool);
    return status;
}

hg_status hg_make_result(hg_team *team, int id, const char *heading, hg_outcome *outcome) {
    for (;;) {
        bool must_look_again = false;
        const hg_status status = attempt(team, id, heading, outcome, &must_look_again);
        if (status != HG_OK || !must_look_again)
            return status;
    }
}

static hg_status make_parts(hg_team *team, hg_job *job, int id, const char *heading,
                            const hg_queue *queue) {
    const hg_comm *comm = &team->comm;
    HG_TRY(hg_agree(comm, hg_job_choose(job, id)));
    HG_TRY(check_unless_finished(comm, job));
    if (job->records->standing > HG_RESULT_SMALLER || job->parts < 2)
        return HG_OK;
    bool none_is_left = false;
    HG_TRY(hg_queue_is_claimed(queue, comm, id, job->parts - 1, &none_is_left));
    if (none_is_left)
        return HG_OK;
    HG_TRY(hg_stop_poll(&team->stop, 0));
    job->shares_parts = true;
    job->records->part_queue = queue;
    job->records->team = team->number;
    return run_task(team, job, heading);
}

hg_status hg_make_parts(hg_team *team, int id, const char *heading, const hg_queue *queue) {
    hg_job job = team->model;
    const hg_status status =
        hg_session_agree(team->session, make_parts(team, &job, id, heading, queue));
    hg_forget_inputs(&job);
    hg_pool_release(&job.pool);
    if (status != HG_OK)
        restart_timings(team);
    return status;
}
