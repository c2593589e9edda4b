/* The commands that running firmware takes from tools. */
#include "chip.h"

enum { QUERY_CAPABILITIES = 0x03, ACCESS_REGISTER = 0x3b, WRITE_MAILBOX = 0x70, READ_MAILBOX = 0x71,
       QUERY_DEFAULTS = 0x73 };

/* The words of a command. CONTROL has the opcode, the port from bit 12, and the status from bit 24. */
enum { IN_HIGH, IN_LOW, MODIFIER, OUT_HIGH, OUT_LOW, TOKEN, CONTROL };
enum { BAD_OPCODE = 2, MAILBOX_WORDS = 72, LARGEST_LOG_BAR_SIZE = 9 };

/* The mailbox holds four words about the operation, one about the register, and then its data. */
static enum status access_register(u32 *box) {
    enum { SETTING = 0x9024, FORGET_ALL = 0x9029, WRITE = 2, DATA = 5 };
    u32 id = box[1] >> 16;
    u32 method = box[1] >> 8 & 0x7f;
    switch (id) {
    case SETTING:
        return access_setting(box + DATA, method == WRITE);
    case FORGET_ALL:
        forget_settings();
        return OK; /* the firmware says so even when the settings are corrupt */
    default:
        return NO_SUCH_REGISTER;
    }
}

static void tell_capabilities(u32 *box) {
    enum { FUNCTIONS = 0x38 / 4, BAR = 0x48 / 4, SETTABLE = 0xc0 / 4, BAR_LIMIT = 0xc8 / 4 };
    enum { MOST_FUNCTIONS = 127, SRIOV_AND_BAR = 0x21, PORT_TYPES = 0x18 };
    box[FUNCTIONS] = MOST_FUNCTIONS;
    box[BAR] = (chip->firmware.log_bar_size - 1) << 16;
    box[BAR_LIMIT] = LARGEST_LOG_BAR_SIZE << 3;
    if (chip->firmware.keeps_settings)
        box[SETTABLE] = SRIOV_AND_BAR | (chip->firmware.vpi ? PORT_TYPES : 0);
}

static void tell_port_defaults(u32 *box) {
    enum { VPI = 1 << 18, BOOT_ROM_ON = 1 << 29, HAS_BOOT_SETTINGS = 3 << 25, BOOTS_BY_PXE = 1 << 16 };
    box[0] = chip->firmware.vpi ? VPI : 0;
    box[1] = BOOT_ROM_ON | HAS_BOOT_SETTINGS | BOOTS_BY_PXE;
    box[2] = 1u << 31;
}

static void tell_card_defaults(u32 *box) {
    u32 sriov = (u32)chip->firmware.sriov << 31 | chip->firmware.vfs;
    box[1] = sriov | LARGEST_LOG_BAR_SIZE << 12 | chip->firmware.log_bar_size << 8;
}

void run_command(void) {
    u32 *command = &REGISTER(COMMAND);
    u32 *box = &REGISTER(MAILBOX);
    u32 at = command[MODIFIER] % MAILBOX_WORDS;
    u32 port = command[CONTROL] >> 12 & 0xf;
    u32 status = OK;
    switch (command[CONTROL] & 0xfff) {
    case WRITE_MAILBOX:
        box[at] = command[IN_LOW];
        box[at + 1] = command[IN_HIGH];
        break;
    case READ_MAILBOX:
        command[OUT_LOW] = box[at];
        command[OUT_HIGH] = box[at + 1];
        break;
    case QUERY_CAPABILITIES:
        memset(box, 0, 4 * MAILBOX_WORDS);
        tell_capabilities(box);
        break;
    case QUERY_DEFAULTS:
        memset(box, 0, 4 * MAILBOX_WORDS);
        if (port)
            tell_port_defaults(box);
        else
            tell_card_defaults(box);
        break;
    case ACCESS_REGISTER:
        box[0] |= access_register(box) << 8;
        break;
    default:
        status = BAD_OPCODE;
    }
    command[CONTROL] = (command[CONTROL] & 0xffff) | status << 24;
}
