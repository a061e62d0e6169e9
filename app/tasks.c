#include "app/task.h"

const hg_task *const hg_tasks[] = {
    NULL,
};
