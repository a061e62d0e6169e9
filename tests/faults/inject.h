/* Faults for the real tasks to meet. The linker routes calls here; the product has no hooks. */
#ifndef HG_TESTS_INJECT_H
#define HG_TESTS_INJECT_H

#include "core/portable.h"

typedef enum {
    NO_FAULT,
    FAILED_ALLOCATION, /* of the project's own code, on the host or the device */
    FULL_DISK,         /* for a *.partial file, from then on; inside HDF5 and MPI-IO too */
    FAILED_DEVICE,     /* at a wait for it */
    PASSING_NAN,       /* in a product with the fine operator */
    LASTING_NAN        /* in all of them from then on */
} fault_kind;

typedef struct {
    fault_kind kind;
    int at;   /* the occasion, counted from 1; 0 only counts them */
    int seen; /* occasions so far */
} injection;

/* This rank's. A program starts with "KIND AT RANK" from HALOGRID_FAULT, where KIND is device,
 * passing or lasting. HALOGRID_FREE_BYTES is then the memory that seems free. */
extern injection fault;

/* The disk is one that cannot promise room. */
extern bool lacks_fallocate;

/* A job is stopped at its first chance after it has started. */
extern bool stops_early;

/* Counts an occasion for a fault of this kind, and says whether it happens. */
bool strikes(fault_kind kind);

#endif
