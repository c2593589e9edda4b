/* The SPI flash, its faults, and the chip's gateway to it. */
#include "chip.h"

/* The flash's commands. */
enum {
    WRITE_STATUS = 0x01,
    PROGRAM_PAGE = 0x02,
    READ = 0x03,
    READ_STATUS = 0x05,
    ENABLE_WRITE = 0x06,
    ERASE_SECTOR = 0x20,
    READ_ID = 0x9f,
    ERASE_BLOCK = 0xd8,
};
enum { SECTOR = 0x1000, BLOCK = 0x10000, WINBOND_W25Q16 = 0xef4015, ID_BYTES = 3 };

/* Bits of the flash's status register. Bits 2 to 4 give the protected size. */
enum { WRITE_ENABLED = 0x02, PROTECTS_BOTTOM = 0x20, PROTECTS_SECTORS = 0x40 };

/* Bits of the gateway's command. Bits 8 to 10 give the size of the data, and 16 to 23 the opcode. */
enum { IS_READ = 1, HAS_OPCODE = 4, HAS_ADDRESS = 8, HAS_DATA = 16, KEEPS_SELECTED = 32 };
enum { GATEWAY_BYTES = 16 };

static struct {
    long cut, kill, deaf, pause, pause_read, flaky, every, rot;
} fault;
static u32 operations, bytes_read; /* by this process */

void read_flash_faults(void) {
    fault.cut = option("CHIP_CUT", 0);
    fault.kill = option("CHIP_KILL", 0);
    fault.deaf = option("CHIP_DEAF", 0);
    fault.pause = option("CHIP_PAUSE", 0);
    fault.pause_read = option("CHIP_PAUSE_READ", 0);
    fault.flaky = option("CHIP_FLAKY", -1);
    fault.every = option("CHIP_EVERY", 2);
    fault.rot = option("CHIP_ROT", -1);
}

u32 flash_word(u32 at) { return __builtin_bswap32(*(u32 *)(flash + at)); }

/* The CRC of both the image and the stored settings. */
u32 add_to_crc(u32 crc, u32 word) {
    enum { POLYNOMIAL = 0x100b };
    for (int bit = 31; bit >= 0; bit--) {
        bool carry = (crc >> 15) ^ (word >> bit & 1);
        crc = (crc << 1 ^ (carry ? POLYNOMIAL : 0)) & CRC_MASK;
    }
    return crc;
}

__attribute__((format(printf, 1, 2))) static void trace(const char *format, ...) {
    const char *path = getenv("CHIP_TRACE");
    FILE *file = path ? REAL(fopen)(path, "a") : NULL;
    if (!file)
        return;
    va_list values;
    va_start(values, format);
    vfprintf(file, format, values);
    va_end(values);
    fclose(file);
}

__attribute__((destructor)) static void finish(void) {
    if (bytes_read)
        trace("%u read\n", bytes_read);
    if (fault.rot >= 0 && fault.rot < flash_size)
        flash[fault.rot] ^= 1;
}

static bool is_protected(u32 at) {
    enum { ALL = 6 };
    u32 status = chip->spi.status;
    u32 level = status >> 2 & 7;
    if (level == 0)
        return false;
    if (level >= ALL)
        return true;
    u32 size = (status & PROTECTS_SECTORS ? SECTOR : BLOCK) << (level - 1);
    return status & PROTECTS_BOTTOM ? at < size : at + size >= flash_size;
}

/* Programming can only clear bits, and it wraps around at the end of the page. */
static void program(u32 at, u32 length) {
    u32 page_start = at - at % PAGE;
    for (u32 i = 0; i < length; i++)
        flash[page_start + (at + i) % PAGE] &= chip->spi.page[i];
}

enum change { ERASE, PROGRAM };

static void change_flash(enum change change, u32 at, u32 length) {
    operations++;
    if (operations == fault.pause)
        pause_for_test();
    trace("%u %s %#x %#x\n", operations, change == ERASE ? "erase" : "program", at, length);
    if (operations == fault.cut)
        length /= 2;
    bool is_deaf = fault.deaf && operations >= fault.deaf;
    if (is_deaf || is_protected(at) || is_protected(at + length - 1))
        length = 0;
    if (change == ERASE)
        memset(flash + at, 0xff, length);
    else
        program(at, length);
    if (operations == fault.cut)
        unlink(INSIDE("/power"));
    if (operations == fault.cut || operations == fault.kill)
        raise(SIGKILL);
}

static u8 read_byte(u32 at) {
    bytes_read++;
    if (bytes_read == fault.pause_read)
        pause_for_test();
    if (at != fault.flaky)
        return flash[at];
    chip->spi.flaky_reads++;
    bool is_wrong = chip->spi.flaky_reads % fault.every == 0;
    return flash[at] ^ is_wrong;
}

static u8 next_answer(void) {
    u32 at = chip->spi.position % flash_size;
    chip->spi.position++;
    switch (chip->spi.opcode) {
    case READ:
        return read_byte(at);
    case READ_STATUS:
        return chip->spi.status;
    case READ_ID:
        return at < ID_BYTES ? option("CHIP_JEDEC", WINBOND_W25Q16) >> (16 - 8 * at) : 0;
    default:
        return 0;
    }
}

/* A flash acts on a writing command when its chip select is released. */
static void deselect(void) {
    u32 at = chip->spi.position % flash_size;
    if (chip->spi.opcode == ENABLE_WRITE)
        chip->spi.status |= WRITE_ENABLED;
    if (!(chip->spi.status & WRITE_ENABLED))
        return;
    switch (chip->spi.opcode) {
    case WRITE_STATUS:
        chip->spi.status = chip->spi.page[0];
        break;
    case PROGRAM_PAGE:
        change_flash(PROGRAM, at, chip->spi.page_length);
        break;
    case ERASE_SECTOR:
        change_flash(ERASE, at - at % SECTOR, SECTOR);
        break;
    case ERASE_BLOCK:
        change_flash(ERASE, at - at % BLOCK, BLOCK);
        break;
    default:
        return;
    }
    chip->spi.status &= ~WRITE_ENABLED;
}

/* Addresses are physical: mstflint itself converts those of a striped image. */
void run_spi(u32 command) {
    if (command & HAS_OPCODE) {
        chip->spi.opcode = command >> 16 & 0xff;
        chip->spi.position = command & HAS_ADDRESS ? REGISTER(SPI_ADDRESS) : 0;
        chip->spi.page_length = 0;
    }
    u32 length = command & HAS_DATA ? 1 << (command >> 8 & 7) : 0;
    for (u32 i = 0; i < length && i < GATEWAY_BYTES; i++) {
        u32 *word = &REGISTER(SPI_DATA + i);
        u32 shift = 24 - i % 4 * 8;
        if (command & IS_READ) {
            *word &= ~(0xffu << shift);
            *word |= (u32)next_answer() << shift;
        } else if (chip->spi.page_length < PAGE) {
            chip->spi.page[chip->spi.page_length] = *word >> shift;
            chip->spi.page_length++;
        }
    }
    if (!(command & KEEPS_SELECTED))
        deselect();
}
