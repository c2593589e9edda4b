/* A ConnectX-3 for the real mstflint and mstconfig to work on: a library for LD_PRELOAD, on Linux.
 *
 * It follows what mstflint expects of the chip, and has not been compared with a card. No firmware runs, and the rule
 * for what boots is an assumption. With no sound image in the flash, the chip boots with its flash-recovery PCI id.
 *
 * /sys, /dev, /proc/bus/pci and mstflint's lock folder lead into CHIP_DIR, so releases 4.21 to 4.36 reach no real
 * device. CHIP_DIR also holds:
 *   flash             the SPI flash, byte for byte, with the stored settings; made erased, 2 MiB, if it is missing
 *   power             registers, semaphores and counters. If it is missing, the next program boots the chip
 *   vpd               if it exists, the board's vital product data
 *   etc/modprobe.d    the driver's options
 *
 * Read at boot:
 *   CHIP_HW=0x1f7         the hardware id; 0x101f5 is a plain ConnectX-3, revision A1
 *   CHIP_RECOVERY=1       boot no firmware, as with the jumper
 *   CHIP_VSEC=0           leave out the vendor-specific PCI capability
 *   CHIP_STATUS=0x1c      the flash's status register; 0x1c protects all, 0x04 the top 64 KiB
 *   CHIP_LINK=1           the ports have a link
 * Read by each process:
 *   CHIP_JEDEC=0xef4015   the flash's id: a Winbond W25Q16
 *   CHIP_BAR=1            emulate the BAR by trapping accesses (x86-64; slower). Otherwise it reads all ones, as with
 *                         memory decoding off, which steers mstflint to config cycles
 *   CHIP_TRACE=FILE       append a line for each erase and page program, and at exit one with the bytes read
 *   CHIP_HURRY=1          skip every sleep, so that a wait for a semaphore fails at once
 * Faults of the flash. N counts this process's erases and page programs from 1:
 *   CHIP_CUT=N            the power fails half-way through the Nth, and the process is killed
 *   CHIP_KILL=N           the process is killed after the Nth; its semaphores stay taken
 *   CHIP_DEAF=N           the flash ignores the Nth and all later ones
 *   CHIP_PAUSE=N          before the Nth, make the file "paused", and wait for the file "resume", a signal or a minute
 *   CHIP_PAUSE_READ=N     the same, before the Nth byte that is read
 *   CHIP_PAUSE_START=1    the same, before the process does anything
 *   CHIP_FLAKY=ADDRESS    every CHIP_EVERY-th (2) read of this byte has a wrong bit
 *   CHIP_ROT=ADDRESS      a bit of this byte flips when the process ends
 * Faults of the stored settings. N counts the records that are written from 1, since the boot:
 *   CHIP_RECORD_FAIL=N    the firmware refuses the Nth and all later ones
 *   CHIP_RECORD_DEAF=N    the firmware drops the Nth, and reports success
 *   CHIP_RECORD_KILL=N    the process is killed before the Nth
 *   CHIP_NO_SETTINGS=1    the firmware refuses every access to them
 */
#pragma once
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

/* Only the stand-ins for the C library are exported. Our own names must not replace those of a tool. */
#pragma GCC visibility push(hidden)

typedef uint8_t u8;
typedef uint32_t u32;

/* The C library's own function, where this library has a stand-in. */
#define REAL(function) ({                   \
    static typeof(function) *real;          \
    if (!real)                              \
        real = dlsym(RTLD_NEXT, #function); \
    real;                                   \
})

/* A path inside CHIP_DIR, which lasts until the end of the block. */
#define INSIDE(path) inside(path, (char[PATH_MAX]){0})
#define DEVICE "/sys/bus/pci/devices/0000:04:00.0"
#define DEVICE_IN_PROC "/proc/bus/pci/04/00.0"
#define REGISTER(address) chip->registers[(address) / 4]

enum { BAR_SIZE = 1 << 20, PAGE = 256, VSEC_AT = 0xc0, VSEC_WORDS = 6 };

/* Addresses in the chip's register space. */
enum {
    FIRMWARE_VERSION = 0x1f064,
    COMMAND = 0x80780,
    COMMAND_CONTROL = COMMAND + 24,
    MAILBOX = 0xe0000,
    HARDWARE_ID = 0xf0014,
    SEMAPHORES = 0xf03a0,
    SEMAPHORES_END = 0xf0400,
    SPI_COMMAND = 0xf0400,
    SPI_ADDRESS = 0xf0404,
    SPI_DATA = 0xf0410,
};

/* The types of stored settings that the boot reads, and the most words that a setting has. */
enum { SETTING_PORT_TYPE = 0x12, SETTING_BAR_SIZE = 0x13, SETTING_WORDS = 14 };

/* The firmware's answers about a setting. */
enum status { OK = 0, NO_SUCH_REGISTER = 4, NOT_STORED = 8, CORRUPT = 0x22 };

/* All that a power cycle loses. Every process maps it from the file "power". */
struct chip {
    u32 registers[BAR_SIZE / 4];
    u32 vsec[VSEC_WORDS];
    bool has_vsec;
    struct {
        u32 opcode, position, status, flaky_reads, page_length;
        u8 page[PAGE];
    } spi;
    struct {
        bool running, keeps_settings, vpi, sriov;
        u32 chunk, vfs, log_bar_size, records_written;
    } firmware;
};

/* process.c */
extern struct chip *chip;
extern u8 *flash;
extern u32 flash_size;
void start(void);
long option(const char *name, long otherwise);
char *inside(const char *path, char *buffer);
void put(const char *path, const void *data, size_t size);
void pause_for_test(void);

/* flash.c */
enum { CRC_START = 0xf6aa, CRC_MASK = 0xffff };
void read_flash_faults(void);
void run_spi(u32 command);
u32 flash_word(u32 at);
u32 add_to_crc(u32 crc, u32 word);

/* settings.c */
enum status read_setting(u32 type, u32 port, u32 *data);
enum status access_setting(u32 *record, bool is_write);
void forget_settings(void);

/* commands.c */
void run_command(void);

/* registers.c */
bool read_config(off_t at, u32 *value);
void write_config(off_t at, u32 value);
void *map_bar(size_t size, off_t at);

/* image.c */
enum { PSID_SIZE = 16 };
struct image_info {
    u32 version[2];
    char psid[PSID_SIZE + 1];
};
bool find_image(void);
u32 image_chunk(void);
struct image_info read_image_info(void);
u32 compiled_word(int table, u32 address, u32 otherwise);

/* boot.c */
void boot(void);

#pragma GCC visibility pop
