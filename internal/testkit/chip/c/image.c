/* Reads the image that the chip boots. */
#include "chip.h"

/* Places in the image's header, and in a section. */
enum { FAILSAFE_AT = 0x28, INFO_POINTER_AT = 0x2c, BOOT_CODE_AT = 0x38 };
enum { SIZE_AT = 4, NEXT_AT = 12, PAYLOAD_AT = 16 };

/* Types of sections. Those up to LAST_NEEDED hold code and settings. */
enum { SETTINGS_TABLE = 2, LAST_NEEDED = 3, LAST_KNOWN = 12, LAST_POSSIBLE = 255 };
enum { SMALLEST_CHUNK = 0x10000, IS_FAILSAFE = 8, CHUNK_BITS = 7 };
static const u32 END_OF_CHAIN = 0xff000000;

static u32 slot;  /* where the image starts on the flash */
static u32 chunk; /* a failsafe image takes every second chunk; 0 for another image */
static u32 first_section;

u32 image_chunk(void) { return chunk; }

static u32 word(u32 at) {
    u32 physical = slot + (chunk ? at / chunk * 2 * chunk + at % chunk : at);
    return physical < flash_size ? flash_word(physical & ~3) : ~0u;
}

static bool has_crc(u32 at, u32 words) {
    u32 crc = CRC_START;
    for (u32 i = 0; i < words && i < flash_size; i++)
        crc = add_to_crc(crc, word(at + 4 * i));
    return word(at + 4 * words) == (crc ^ CRC_MASK);
}

static bool is_section(u32 at) { return at && at != END_OF_CHAIN; }

static bool find_magic(void) {
    chunk = 0;
    for (slot = 0; slot < flash_size; slot = slot ? slot * 2 : SMALLEST_CHUNK)
        if (word(0) == 0x4d544657 && word(12) == 0x4154beef)
            return true;
    return false;
}

static bool is_sound_section(u32 at) {
    u32 type = word(at);
    u32 next = word(at + NEXT_AT);
    if (type > LAST_POSSIBLE || (next && next <= at))
        return false;
    return type > LAST_NEEDED || has_crc(at, word(at + SIZE_AT) + 4);
}

/* Takes the first image with a magic, and requires the CRCs of its code and its settings. */
bool find_image(void) {
    if (!find_magic())
        return false;
    u32 failsafe = word(FAILSAFE_AT);
    if (failsafe & IS_FAILSAFE)
        chunk = SMALLEST_CHUNK << (failsafe & CHUNK_BITS);
    /* Blocks of boot code come first. They have no type. */
    u32 at = BOOT_CODE_AT;
    for (; word(at) == 0 || word(at) > LAST_KNOWN; at += 4 * (word(at + SIZE_AT) + 4))
        if (!has_crc(at, word(at + SIZE_AT) + 3))
            return false;
    first_section = at;
    for (; is_section(at); at = word(at + NEXT_AT))
        if (!is_sound_section(at))
            return false;
    return true;
}

struct image_info read_image_info(void) {
    enum { VERSION = 1, PSID = 4, END = 255, LOW_BYTES = 0xffffff };
    struct image_info info = {0};
    for (u32 at = word(INFO_POINTER_AT) & LOW_BYTES; word(at) >> 24 != END; at += 4 + (word(at) & LOW_BYTES)) {
        u32 tag = word(at) >> 24;
        if (tag == VERSION) {
            info.version[0] = word(at + 4);
            info.version[1] = word(at + 8);
        }
        for (u32 i = 0; tag == PSID && i < PSID_SIZE; i += 4) {
            u32 letters = __builtin_bswap32(word(at + 4 + i));
            memcpy(info.psid + i, &letters, 4);
        }
    }
    return info;
}

/* A word of the first or second table of compiled settings. Each row has an address, a value and a mask. */
u32 compiled_word(int table, u32 address, u32 otherwise) {
    int tables_seen = 0;
    for (u32 at = first_section; is_section(at); at = word(at + NEXT_AT)) {
        if (word(at) != SETTINGS_TABLE)
            continue;
        tables_seen++;
        for (u32 i = 0; tables_seen == table && i < word(at + SIZE_AT); i += 3)
            if (word(at + PAYLOAD_AT + 4 * i) == address)
                return word(at + PAYLOAD_AT + 4 * i + 4);
    }
    return otherwise;
}
