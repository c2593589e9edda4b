/* What mstconfig stores. The flash has room for two copies. Each is a list of records that ends in a header. */
#include "chip.h"

enum { COPY_SIZE = 0x2000, HEADER_SIZE = 16, HEADER_LAYOUT = 0x04020100, MAGIC = 0x4d544346 };

/* A record begins with two words: its state, length and type, and then its port and CRC. */
enum { HEAD_SIZE = 8, HEAD_IS_TWO_WORDS = 1 << 16, STATE_SHIFT = 30, LENGTH_SHIFT = 18, PORT_SHIFT = 16 };
enum { VALID = 1, FREE = 3 };
enum { ANY_TYPE = 0, NO_TYPE = 0x10000 };

static u32 words_of(u32 first) { return first >> LENGTH_SHIFT & 0xfff; }
static u32 type_of(u32 first) { return first & 0xffff; }
static u32 port_of(u32 second) { return second >> PORT_SHIFT & 0xff; }
static u32 state_at(u32 at) { return flash_word(at) >> STATE_SHIFT; }
static u32 size_at(u32 at) { return HEAD_SIZE + 4 * words_of(flash_word(at)); }

static void set_word(u32 at, u32 value) { *(u32 *)(flash + at) = __builtin_bswap32(value); }
static void delete_record(u32 at) { set_word(at, flash_word(at) & ~(3u << STATE_SHIFT)); }

static u32 finish_crc(u32 crc, u32 at, u32 words) {
    for (u32 i = 0; i < words; i++)
        crc = add_to_crc(crc, flash_word(at + 4 * i));
    return crc ^ CRC_MASK;
}

static u32 record_crc(u32 at) {
    u32 crc = add_to_crc(CRC_START, flash_word(at));
    crc = add_to_crc(crc, flash_word(at + 4) | CRC_MASK);
    return finish_crc(crc, at + HEAD_SIZE, words_of(flash_word(at)));
}

static u32 header_crc(u32 header) { return finish_crc(CRC_START, header + 4, 3); }

/* Where the live copy ends, or 0 if there is none. */
static u32 copy_end(void) {
    u32 first = flash_size - chip->firmware.chunk;
    if (flash_word(first - 4) == MAGIC)
        return first;
    return flash_word(flash_size - 4) == MAGIC ? flash_size : 0;
}

static u32 header_at(void) { return copy_end() - HEADER_SIZE; }

/* An image that is not failsafe has no place for settings. */
static bool is_corrupt(void) {
    if (!chip->firmware.chunk || option("CHIP_NO_SETTINGS", 0))
        return true;
    return copy_end() && (flash_word(header_at()) & CRC_MASK) != header_crc(header_at());
}

static bool matches(u32 at, u32 type, u32 port) {
    return type == ANY_TYPE || (type_of(flash_word(at)) == type && port_of(flash_word(at + 4)) == port);
}

/* The first valid record of a type and port, or else the end of the list. */
static u32 find_record(u32 type, u32 port) {
    u32 at = copy_end() - COPY_SIZE;
    for (; at < header_at() && state_at(at) != FREE; at += size_at(at))
        if (state_at(at) == VALID && matches(at, type, port))
            break;
    return at;
}

static bool is_record(u32 at) { return at + size_at(at) <= header_at() && state_at(at) == VALID; }

enum status read_setting(u32 type, u32 port, u32 *data) {
    if (is_corrupt())
        return CORRUPT;
    if (!copy_end())
        return NOT_STORED;
    u32 at = find_record(type, port);
    if (!is_record(at))
        return NOT_STORED;
    if ((flash_word(at + 4) & CRC_MASK) != record_crc(at))
        return CORRUPT;
    for (u32 i = 0; i < words_of(flash_word(at)) && i < SETTING_WORDS; i++)
        data[i] = flash_word(at + HEAD_SIZE + 4 * i);
    return OK;
}

static void make_first_copy(void) {
    u32 end = flash_size - chip->firmware.chunk;
    u32 header = end - HEADER_SIZE;
    memset(flash + end - COPY_SIZE, 0xff, COPY_SIZE);
    set_word(header + 4, 0); /* the number of compactions */
    set_word(header + 8, HEADER_LAYOUT);
    set_word(header + 12, MAGIC);
    set_word(header, header_crc(header));
}

/* Unlike the firmware, this never compacts a full copy. */
static enum status write_setting(u32 type, u32 port, u32 words, const u32 *data) {
    if (is_corrupt())
        return CORRUPT;
    if (!copy_end())
        make_first_copy();
    u32 old = find_record(type, port);
    u32 at = find_record(NO_TYPE, 0);
    if (at + HEAD_SIZE + 4 * words > header_at())
        return CORRUPT;
    if (is_record(old))
        delete_record(old);
    set_word(at, VALID << STATE_SHIFT | words << LENGTH_SHIFT | HEAD_IS_TWO_WORDS | type);
    set_word(at + 4, port << PORT_SHIFT);
    for (u32 i = 0; i < words; i++)
        set_word(at + HEAD_SIZE + 4 * i, data[i]);
    set_word(at + 4, port << PORT_SHIFT | record_crc(at));
    return OK;
}

/* Serves a tool, which passes a record in the form that it has on the flash. */
enum status access_setting(u32 *record, bool is_write) {
    enum { MOST_WORDS = 15 };
    u32 type = type_of(record[0]);
    u32 port = port_of(record[1]);
    u32 *data = record + HEAD_SIZE / 4;
    if (!is_write)
        return read_setting(type, port, data);
    chip->firmware.records_written++;
    u32 number = chip->firmware.records_written;
    if (number == option("CHIP_RECORD_KILL", 0))
        raise(SIGKILL);
    long first_refused = option("CHIP_RECORD_FAIL", 0);
    if (first_refused && number >= first_refused) /* mstconfig would only try again */
        return CORRUPT;
    if (number == option("CHIP_RECORD_DEAF", 0))
        return OK;
    return write_setting(type, port, words_of(record[0]) & MOST_WORDS, data);
}

void forget_settings(void) {
    if (is_corrupt() || !copy_end())
        return;
    for (u32 at = find_record(ANY_TYPE, 0); is_record(at); at = find_record(ANY_TYPE, 0))
        delete_record(at);
}
