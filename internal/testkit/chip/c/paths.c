/* The stand-ins for the C library, which lead a tool to the chip and away from every real device. */
#include "chip.h"

enum kind { OTHER, CONFIG, BAR, LOCK };
enum { MOST_FILES = 1024 };
static enum kind kinds[MOST_FILES]; /* by file descriptor */

static bool is_tracked(int fd) { return fd >= 0 && fd < MOST_FILES; }
static enum kind kind_of(int fd) { return is_tracked(fd) ? kinds[fd] : OTHER; }

static bool starts_with_any(const char *path, const char *const *heads) {
    for (; *heads; heads++)
        if (!strncmp(path, *heads, strlen(*heads)))
            return true;
    return false;
}

static const char *divert(const char *path, char *buffer) {
    static const char *const harmless[] = {"/dev/null", "/dev/zero", "/dev/tty", "/dev/urandom", "/dev/std",
                                           "/dev/fd/", "/dev/shm/", NULL};
    static const char *const diverted[] = {"/sys/", "/dev/", "/proc/bus/pci", "/tmp/mstflint_lockfiles", NULL};
    start();
    if (!strcmp(path, DEVICE_IN_PROC))
        path = DEVICE "/config";
    if (starts_with_any(path, diverted) && !starts_with_any(path, harmless))
        return inside(path, buffer);
    return path;
}
#define DIVERT(path) divert(path, (char[PATH_MAX]){0})

static enum kind kind_of_path(const char *path) {
    if (strstr(path, DEVICE "/config"))
        return CONFIG;
    if (strstr(path, DEVICE "/resource0"))
        return BAR;
    return strstr(path, "/mstflint_lockfiles/") ? LOCK : OTHER;
}

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    path = DIVERT(path);
    int fd = REAL(open)(path, flags, mode);
    if (is_tracked(fd))
        kinds[fd] = kind_of_path(path);
    return fd;
}

int close(int fd) {
    if (is_tracked(fd))
        kinds[fd] = OTHER;
    return REAL(close)(fd);
}

FILE *fopen(const char *path, const char *mode) { return REAL(fopen)(DIVERT(path), mode); }
DIR *opendir(const char *path) { return REAL(opendir)(DIVERT(path)); }
int access(const char *path, int mode) { return REAL(access)(DIVERT(path), mode); }
int mkdir(const char *path, mode_t mode) { return REAL(mkdir)(DIVERT(path), mode); }
int stat(const char *path, struct stat *to) { return REAL(stat)(DIVERT(path), to); }
ssize_t readlink(const char *path, char *to, size_t size) { return REAL(readlink)(DIVERT(path), to, size); }

/* What is no gateway comes from the file "config" itself. */
ssize_t pread(int fd, void *to, size_t size, off_t at) {
    u32 value;
    if (kind_of(fd) != CONFIG || size != sizeof value || !read_config(at, &value))
        return REAL(pread)(fd, to, size, at);
    memcpy(to, &value, size);
    return size;
}

ssize_t pwrite(int fd, const void *from, size_t size, off_t at) {
    if (kind_of(fd) != CONFIG)
        return REAL(pwrite)(fd, from, size, at);
    u32 value = 0;
    memcpy(&value, from, size < sizeof value ? size : sizeof value);
    write_config(at, value);
    return size;
}

void *mmap(void *where, size_t size, int protection, int flags, int fd, off_t at) {
    if (kind_of(fd) == BAR)
        return map_bar(size, at);
    return REAL(mmap)(where, size, protection, flags, fd, at);
}

/* The tools insist on root, but all that they open here belongs to the user. */
uid_t geteuid(void) { return 0; }

/* For speed: each process has a gateway of its own, so mstflint's lock around each access to it is not needed.
 * The chip's semaphores are shared, and do count. */
int flock(int fd, int operation) { return kind_of(fd) == LOCK ? 0 : REAL(flock)(fd, operation); }

/* Short sleeps wait for the flash, which is never busy. */
int usleep(useconds_t microseconds) {
    enum { MILLISECOND = 1000 };
    return microseconds < MILLISECOND || option("CHIP_HURRY", 0) ? 0 : REAL(usleep)(microseconds);
}

int nanosleep(const struct timespec *time, struct timespec *left) {
    return option("CHIP_HURRY", 0) ? 0 : REAL(nanosleep)(time, left);
}

#define ALSO_AS_64(function) extern typeof(function##64) function##64 __attribute__((alias(#function)))
ALSO_AS_64(open);
ALSO_AS_64(fopen);
ALSO_AS_64(mmap);
ALSO_AS_64(pread);
ALSO_AS_64(pwrite);
