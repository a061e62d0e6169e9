#include "app/cli/commands.h"
#include "app/config/config.h"
#include "app/run/job.h"
#include "app/tasks/gauge/links.h"
#include "core/device/device.h"

#include <string.h>

static hg_status check_memory(const hg_comm *world, const hg_grid *grid, hg_gauge_file file) {
    hg_context *context = world->context;
    hg_context counter;
    hg_context_init_counting(&counter, false);
    const hg_comm pretended = hg_comm_pretend(&counter, world->size);
    hg_gauge gauge = {0};
    hg_status status = hg_gauge_create(&pretended, grid, &gauge);
    if (status == HG_OK)
        status = hg_load_gauge(&file, &gauge, NULL);
    hg_gauge_destroy(&gauge);
    const size_t needed = counter.device.joint_peak_bytes;
    hg_context_destroy(&counter);
    if (status != HG_OK)
        return hg_fail(context, status, "%s", counter.error);
    size_t free_bytes = 0;
    HG_TRY(hg_device_free_bytes(context, &free_bytes));
    return hg_check_memory(context, false, needed, free_bytes / (size_t)world->node_size);
}

static hg_status measure(const hg_comm *world, hg_gauge_file *file, hg_gauge *gauge,
                         hg_gauge_notes *found) {
    hg_grid grid;
    HG_TRY(hg_grid_create(world->context, file->size, NULL, world->size, world->rank, &grid));
    HG_TRY(hg_agree(world, check_memory(world, &grid, *file)));
    HG_TRY(hg_gauge_create(world, &grid, gauge));
    return hg_load_gauge(file, gauge, found);
}

static hg_status take_setting(hg_pool *pool, const char *setting, hg_config *config) {
    const struct {
        const char *start;
        void *field;
    } keys[] = {{"lattice.size=", &config->lattice.size},
                {"gauge.format=", &config->gauge.format},
                {"gauge.verify=", &config->gauge.verify}};
    for (int i = 0; i < HG_COUNT_OF(keys); i++)
        if (strncasecmp(setting, keys[i].start, strlen(keys[i].start)) == 0)
            return hg_config_set(pool, config, keys[i].field, setting + strlen(keys[i].start));
    return hg_fail(pool->context, HG_BAD_INPUT,
                   "inspect takes only --set lattice.size=..., gauge.format=... and "
                   "gauge.verify=...");
}

static hg_status inspect_gauge(const hg_comm *world, hg_pool *pool, const hg_arguments *arguments) {
    hg_context *context = world->context;
    hg_config config = {0};
    hg_gauge_file file;
    for (int i = 0; i < arguments->settings.count; i++)
        HG_TRY(hg_agree(world, take_setting(pool, arguments->settings.values[i], &config)));
    HG_TRY(hg_agree(world, hg_probe_gauge(context, &config, arguments->file, &file)));
    hg_log(context, "format           %s, %d rows in %d bits, %s-endian",
           hg_gauge_format_name(file.format), file.rows, 8 * file.real_bytes,
           file.big_endian ? "big" : "little");
    hg_log(context, "size             %d %d %d %d", file.size[0], file.size[1], file.size[2],
           file.size[3]);
    if (*file.notes.label)
        hg_log(context, "label            %s", file.notes.label);

    hg_gauge gauge = {0};
    hg_gauge_notes found;
    const hg_status status = measure(world, &file, &gauge, &found);
    hg_gauge_destroy(&gauge);
    HG_TRY(status);
    hg_log(context, "checksum         %s%s", file.checksum,
           file.checksum_holds ? " (verified)" : "");
    hg_log(context, "plaquette        %.12f%s", found.plaquette,
           file.plaquette_holds ? " (agrees with the header)" : "");
    hg_log(context, "link trace       %.12f", found.link_trace);
    hg_log(context, "off SU(3) by     %.1e at most", file.deviation);
    return HG_OK;
}

hg_status hg_command_inspect(hg_session *session, const hg_arguments *arguments) {
    const char *path = arguments->file;
    hg_pool pool = {.context = &session->context};
    hg_status status = HG_OK;
    if (!hg_h5_has(path, "/") || hg_h5_has(path, "/gauge/links"))
        status = inspect_gauge(&session->world, &pool, arguments);
    else if (session->world.rank == 0)
        status = hg_h5_summarise(&session->context, path, stdout);
    status = hg_session_agree(session, status);
    hg_pool_release(&pool);
    return hg_session_report(session, status);
}
