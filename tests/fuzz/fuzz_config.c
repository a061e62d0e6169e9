/* The input is a config, and then the words of a command line, each after a zero byte. A word
 * that starts with SLURM_ARRAY_ sets that variable instead. */
#include "app/cli/commands.h"
#include "app/config/keys.h"
#include "app/run/ensemble.h"
#include "app/run/job.h"
#include "io/text/ini.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 16 };

static void share_in_array(hg_pool *pool, const hg_config *config, char **words) {
    static const char *const NAMES[] = {"SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_MIN",
                                        "SLURM_ARRAY_TASK_MAX", "SLURM_ARRAY_TASK_STEP",
                                        "SLURM_ARRAY_TASK_COUNT"};
    for (char **word = words; *word; word++)
        for (int i = 0; i < HG_COUNT_OF(NAMES); i++)
            if (strncmp(*word, NAMES[i], strlen(NAMES[i])) == 0 && (*word)[strlen(NAMES[i])] == '=')
                require(putenv(*word) == 0);
    hg_integers ids;
    if (accepted(hg_ensemble_share(pool, config, &ids)))
        require(ids.count <= hg_ensemble_ids(config).count);
    for (int i = 0; i < HG_COUNT_OF(NAMES); i++)
        require(unsetenv(NAMES[i]) == 0);
}

/* As /input must, or a finished result would not be known again. */
static void require_reads_back(hg_pool *pool, const hg_config *config) {
    char *text = NULL;
    hg_config again;
    require(hg_config_format(pool->context, config, &text) == HG_OK);
    require(hg_config_parse(pool, "/input", text, (hg_words){0}, false, &again) == HG_OK);
    require(hg_config_compare_physics(pool->context, config, &again) == HG_OK);
    require(strcmp(config->run.output, again.run.output) == 0);
    free(text);
}

static bool stays_in_directory(const hg_config *config) {
    for (hg_config_file file = {0}; hg_config_next_file(config, &file);)
        if (strchr(*file.path, '/'))
            return false;
    return true;
}

static void check_first_job(hg_context *context, const hg_config *config, int ranks) {
    hg_job job = hg_job_make(context, config, ranks, 0, false);
    require(hg_job_choose(&job, hg_ensemble_ids(config).values[0]) == HG_OK);
    require_reads_back(&job.pool, job.config);
    if (stays_in_directory(config)) {
        const hg_status status = hg_job_check(&job);
        bool finished = false;
        if (status != HG_SYSTEM && accepted(status)) {
            require(job.memory > 0 && job.memory < SIZE_MAX);
            require_reads_back(&job.pool, job.config);
            accepted(hg_job_find_result(&job, &finished));
        }
    }
    hg_pool_release(&job.pool);
}

void fuzz(hg_pool *pool, fuzz_input input) {
    char *text = take_text(pool, &input);
    write_file("job.ini", text, strlen(text));
    char *words[MAX_WORDS + 1] = {"check"};
    char *variables[MAX_WORDS + 1] = {NULL};
    for (int count = 1, set = 0; input.size > 0 && count + set < MAX_WORDS;) {
        char *word = take_text(pool, &input);
        *(strncmp(word, "SLURM_ARRAY_", 12) == 0 ? &variables[set++] : &words[count++]) = word;
    }
    hg_arguments arguments = {.file = "job.ini"};
    if (words[1] && !accepted(hg_parse_arguments(pool->context, words, &arguments)))
        return;
    hg_config config;
    if (!accepted(hg_read_text(pool, "job.ini", HG_CONFIG_MEBIBYTES, &text)) ||
        !accepted(hg_config_parse(pool, arguments.file, text, arguments.settings, true, &config)))
        return;
    share_in_array(pool, &config, variables);
    check_first_job(pool->context, &config, HG_MAX(arguments.ranks, 1));
}
