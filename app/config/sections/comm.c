#include "app/config/keys.h"

#include "comm/transport.h"

static bool may_use_ucx(const hg_config *config) {
    return hg_transport_takes_rails((hg_transport_kind)config->comm.transport);
}

static const hg_key KEYS[] = {
    {HG_KEY(comm, transport, CHOICE, "How halos, reductions and transposes travel between ranks"),
     HG_CHOICES(HG_TRANSPORT_NAMES), .fallback = "auto"},
    {HG_KEY(comm, rails, TEXT, "Network devices for UCX, such as mlx5_0:1 mlx5_1:1"),
     .optional = true, .applies = may_use_ucx, .condition = "comm.transport = auto, ipc or ucx"},
    {HG_KEY(
         comm, measure_gathering, FLAG,
         "Times the coarse multigrid levels, and gathers those that are quicker whole than split"),
     .fallback = "no"},
};

const hg_section hg_comm_section = {HG_SECTION(comm, KEYS), .in_every_task = true};
