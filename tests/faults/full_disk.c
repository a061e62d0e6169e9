/* These replace the C library's calls for all libraries of the process. Once the disk is full,
 * a file can still be written where it has blocks. */
#include "tests/faults/inject.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static bool is_watched(int descriptor) {
    if (fault.kind != FULL_DISK)
        return false;
    char link[32];
    char path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return readlink(link, path, sizeof path - 1) > 0 && strstr(path, ".partial");
}

static bool has_blocks(int descriptor, off_t offset, size_t bytes) {
    struct stat status;
    const off_t position = lseek(descriptor, 0, SEEK_CUR);
    const off_t end = lacks_fallocate              ? lseek(descriptor, offset, SEEK_HOLE)
                      : fstat(descriptor, &status) ? -1
                                                   : status.st_blocks * S_BLKSIZE;
    return lseek(descriptor, position, SEEK_SET) >= 0 && offset + (off_t)bytes <= end;
}

static bool is_refused(int descriptor, off_t offset, size_t bytes) {
    if (!is_watched(descriptor) || (bytes > 0 && has_blocks(descriptor, offset, bytes)) ||
        !strikes(FULL_DISK))
        return false;
    errno = ENOSPC;
    return true;
}

int fallocate(int descriptor, int mode, off_t offset, off_t bytes) {
    errno = EOPNOTSUPP;
    if (lacks_fallocate || is_refused(descriptor, offset, (size_t)bytes))
        return -1;
    return (int)syscall(SYS_fallocate, descriptor, mode, offset, bytes);
}

ssize_t pwrite(int descriptor, const void *data, size_t bytes, off_t offset) {
    return pwritev(descriptor, &(struct iovec){(void *)data, bytes}, 1, offset);
}

ssize_t pwritev(int descriptor, const struct iovec *parts, int count, off_t offset) {
    size_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += parts[i].iov_len;
    if (bytes > 0 && is_refused(descriptor, offset, bytes))
        return -1;
    return syscall(SYS_pwritev, descriptor, parts, count, offset, 0);
}

/* As where a network file system learns of a quota late. */
int fsync(int descriptor) {
    return is_refused(descriptor, 0, 0) ? -1 : (int)syscall(SYS_fsync, descriptor);
}
