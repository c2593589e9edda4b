/* What each process does to join the chip. */
#include "chip.h"

enum { DEFAULT_FLASH_SIZE = 2 << 20, EXIT_NO_CHIP = 125 };

struct chip *chip;
u8 *flash;
u32 flash_size;
static const char *dir;

long option(const char *name, long otherwise) {
    const char *text = getenv(name);
    return text && *text ? strtol(text, NULL, 0) : otherwise;
}

char *inside(const char *path, char *buffer) {
    snprintf(buffer, PATH_MAX, "%s%s", dir, path);
    return buffer;
}

/* Writes a file inside CHIP_DIR, and makes its folders. */
void put(const char *path, const void *data, size_t size) {
    char *full = INSIDE(path);
    for (char *slash = strchr(full + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        REAL(mkdir)(full, 0755);
        *slash = '/';
    }
    int fd = REAL(open)(full, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    if (write(fd, data, size) < 0)
        perror(full);
    REAL(close)(fd);
}

/* A signal ends the pause, because mstflint acts on one only after the flash operation that it is in. */
void pause_for_test(void) {
    enum { NAP_NANOSECONDS = 5000000, NAPS_IN_A_MINUTE = 12000 };
    const struct timespec nap = {.tv_nsec = NAP_NANOSECONDS};
    sigset_t all, usual;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &usual); /* so that none is missed between two naps */
    put("/paused", "", 0);
    for (int i = 0; i < NAPS_IN_A_MINUTE && REAL(access)(INSIDE("/resume"), F_OK); i++)
        if (ppoll(NULL, 0, &nap, &usual) < 0)
            break;
    sigprocmask(SIG_SETMASK, &usual, NULL);
}

struct shared {
    void *memory;
    u32 size;
    bool is_new;
};

/* Maps a file of CHIP_DIR. A new one gets the size and is filled; an old one keeps its own size. */
static struct shared share(const char *name, u32 size, u8 fill) {
    int fd = REAL(open)(INSIDE(name), O_RDWR | O_CREAT, 0644);
    off_t old_size = lseek(fd, 0, SEEK_END);
    if (old_size < 0 || (old_size == 0 && ftruncate(fd, size))) {
        perror(INSIDE(name));
        _exit(EXIT_NO_CHIP);
    }
    struct shared file = {.size = old_size ? old_size : size, .is_new = old_size == 0};
    file.memory = REAL(mmap)(NULL, file.size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    REAL(close)(fd);
    if (file.is_new && fill)
        memset(file.memory, fill, file.size);
    return file;
}

/* Another library's constructor may open a file before this one has run, so paths.c calls it too. */
__attribute__((constructor)) void start(void) {
    if (dir)
        return;
    const char *given = getenv("CHIP_DIR");
    if (!given || *given != '/') {
        fputs("chip: set CHIP_DIR to a full path\n", stderr);
        _exit(EXIT_NO_CHIP);
    }
    dir = strdup(given);
    read_flash_faults();

    int turn = REAL(open)(dir, O_RDONLY); /* one process boots the chip, and the others wait */
    REAL(flock)(turn, LOCK_EX);
    struct shared flash_file = share("/flash", DEFAULT_FLASH_SIZE, 0xff);
    flash = flash_file.memory;
    flash_size = flash_file.size;
    struct shared power = share("/power", sizeof *chip, 0);
    chip = power.memory;
    if (power.is_new)
        boot();
    REAL(close)(turn);
    if (option("CHIP_PAUSE_START", 0))
        pause_for_test();
}
