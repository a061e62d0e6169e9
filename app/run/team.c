#include "app/run/team.h"

#include "comm/transport.h"

static ssize_t write_marked(void *cookie, const char *text, size_t bytes) {
    hg_team *team = cookie;
    FILE *log = team->job_log ? team->job_log : stdout;
    for (size_t i = 0; i < bytes; i++) {
        if (!team->is_within_line && text[i] != '\n')
            fprintf(log, "team %d: ", team->number);
        fputc(text[i], log);
        team->is_within_line = text[i] != '\n';
    }
    fflush(log);
    return (ssize_t)bytes;
}

static hg_status open_log(hg_team *team) {
    hg_context *context = &team->session->context;
    bool logs = team->job_log != NULL;
    HG_TRY(hg_broadcast(&team->session->world, &logs, sizeof logs, 0));
    if (!logs || team->model.teams == 1 || team->comm.rank > 0)
        return HG_OK;
    team->own_log = fopencookie(team, "w", (cookie_io_functions_t){.write = write_marked});
    if (!team->own_log)
        return hg_fail(context, HG_SYSTEM, "out of host memory");
    context->log = team->own_log;
    return HG_OK;
}

/* Left to auto, it is opened by its first use, and so after the checks of memory and disk. */
static hg_status open_transport(const hg_job *model) {
    const hg_config *config = model->ensemble;
    const hg_transport_options options = {.kind = (hg_transport_kind)config->comm.transport,
                                          .rails = config->comm.rails};
    if (options.kind == HG_TRANSPORT_AUTO && !hg_names_rails(options.rails))
        return HG_OK;
    const hg_status status = hg_comm_choose_transport(model->comm, &options);
    return status == HG_BAD_INPUT ? hg_fail_within(model->context, status, "comm.transport")
                                  : status;
}

static hg_status poll_stop(void *stop) {
    return hg_stop_poll(stop, 0);
}

hg_status hg_team_form(hg_session *session, const hg_job *model, hg_team *team) {
    hg_context *context = &session->context;
    const hg_comm *world = &session->world;
    *team = (hg_team){.session = session,
                      .number = world->rank / (world->size / model->teams),
                      .model = *model,
                      .chain_state = {.pool = {.context = context}},
                      .last_result_end = session->start,
                      .timed_until = session->start,
                      .job_log = context->log};
    HG_TRY(hg_comm_split(world, team->number, &team->comm));
    HG_TRY(hg_comm_split(world, team->number, &team->agreement));
    if (model->rehearses)
        HG_TRY(hg_comm_rehearse(&team->comm, model->ranks, &team->rehearsed));
    team->model.comm = model->rehearses ? &team->rehearsed : &team->comm;
    team->model.chain_state = &team->chain_state;
    team->model.reused = &team->reused;
    HG_TRY(hg_agree(world, open_log(team)));
    HG_TRY(hg_agree(world, open_transport(&team->model)));

    team->stop = hg_stop_make(&team->comm, session->start, model->ensemble->run.time_limit);
    team->stop.wants_stop = session->wants_stop;
    context->poll_stop = poll_stop;
    context->stop_owner = &team->stop;
    session->agreement = &team->agreement;
    return HG_OK;
}

void hg_team_disband(hg_team *team) {
    hg_session *session = team->session;
    if (!session)
        return;
    session->agreement = &session->world_agreement;
    session->context.poll_stop = NULL;
    session->context.log = team->job_log;
    if (team->own_log)
        fclose(team->own_log);
    hg_cancel_reading(&team->ahead);
    hg_pool_release(&team->chain_state.pool);
    if (team->reused.data)
        team->reused.release(team->reused.data);
    hg_comm_destroy(&team->rehearsed);
    hg_comm_destroy(&team->agreement);
    hg_comm_destroy(&team->comm);
    team->session = NULL;
}
