/* [comm]: how ranks exchange data. */
#ifndef HG_APP_CONFIG_SECTIONS_COMM_H
#define HG_APP_CONFIG_SECTIONS_COMM_H

#include "io/text/values.h"

typedef struct {
    int transport; /* hg_transport_kind */
    const char *rails;
    bool measure_gathering;
} hg_comm_keys;

#endif
