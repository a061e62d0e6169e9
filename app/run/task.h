/* A task is a `check` and a `run` function, listed in app/tasks/tasks.c. Its keys are declared in
 * app/config/sections/, and app/run/progress.h keeps its finished work. */
#ifndef HG_APP_RUN_TASK_H
#define HG_APP_RUN_TASK_H

#include "app/config/keys.h"
#include "io/hdf5/h5.h"

/* What a task keeps in memory from one result of an ensemble to the next. While `data` is set, the
 * run stops only within the task, which can then keep it. */
typedef struct {
    hg_pool pool;
    void *data;
} hg_chain_state;

/* Plans or input that a task keeps for the next result. `release` is collective over the team. */
typedef struct {
    void *data;
    void (*release)(void *data);
} hg_reused_work;

/* The lattice work of one result, from which `halogrid check` estimates the time. */
typedef struct {
    double sites; /* of the whole lattice */
    double sweeps, setups, propagators;
} hg_lattice_work;

/* The making of one result file. */
typedef struct {
    hg_context *context;
    hg_config *config;         /* of this result, with {id} filled in */
    const hg_config *ensemble; /* as it was given */
    int id;                    /* in the ensemble; 0 without one */
    bool overwrite;
    int ranks, rank;     /* in the team; under `halogrid check`, the count asked about and 0 */
    int teams;           /* each of `ranks` ranks */
    bool rehearses;      /* this process plays rank 0 of `ranks`; the numbers are no physics */
    bool on_gpu;         /* the device to plan for, which `halogrid check` does not take */
    size_t memory_limit; /* device memory free for each rank; SIZE_MAX if that is not known */
    hg_pool pool;        /* released after `run`, or after a `check` that no `run` follows */

    /* Set by `check`; `run` may correct the process grid. */
    size_t memory; /* the estimated peak of device memory on a rank; over the limit is refused */
    size_t host_memory;        /* optional: the same for the host's memory beside a GPU */
    size_t memory_after_stall; /* optional: what the solver's safer settings would raise that to */
    double result_bytes;       /* optional: the least size of the result, which is reserved */
    double saved_bytes;        /* optional: the size of the other outputs */
    hg_lattice_work work;      /* optional */
    int parts;                 /* optional: the parts, such as sources, that teams can share */
    hg_key_excuse extension;   /* optional: excuses a key that asks for more than a result has */
    int process_grid[4], process_grid_axes; /* preset to the one axis {ranks} */
    void *plan;                             /* whatever `check` hands to `run`, from `pool` */

    /* Only for `run`. */
    const hg_comm *comm; /* the team's, bound to its device */
    hg_h5 *result;       /* root attributes, /input and /timings are added for the task */
    hg_chain_state *chain_state;
    hg_reused_work *reused;
    int next_id;         /* of the result that this team makes next, or -1 if that is not known */
    const char *earlier; /* the finished result that this one extends and replaces, or NULL */
    /* In these two cases `result` is NULL, and writing to it does nothing. */
    bool only_saves;   /* the result is finished; only its other outputs are made or verified */
    bool shares_parts; /* every team runs this job, and only keeps progress; it saves no output */

    const char *transport; /* `run` may name the one that it used instead of the team's */

    /* If `run` writes here, alike on all ranks, what part of its work failed, the result is kept,
     * but the job ends with HG_NUMERICAL, now and whenever it is run again. */
    char partial_failure[256];

    struct hg_job_records *records; /* private to app/run/ */
} hg_job;

typedef struct {
    const char *name;
    const char *sections[10]; /* of the config that it reads, besides [run] */

    /* Checks what the table of keys cannot, looks at the headers of input files, and records what
     * auto comes to (hg_config_chose). It is quick, and uses neither MPI nor the device. */
    hg_status (*check)(hg_job *job);

    /* Collective. Computes, logs results, and writes them to job->result. Timers that it starts
     * become /timings/<name>. A rank may return a failure alone: the job is then aborted, and
     * so a collective clean-up follows hg_before_cleanup.
     * Long work calls hg_allow_stop now and then. */
    hg_status (*run)(hg_job *job);

    /* Optional, and not collective. Makes the small files that follow from a finished result alone,
     * whenever that is written or skipped. `check` may not have run. A failure is only a warning.
     */
    hg_status (*add_companions)(const hg_job *job, hg_pool *pool);
} hg_task;

/* Ends with NULL. */
extern const hg_task *const hg_tasks[];

#endif
