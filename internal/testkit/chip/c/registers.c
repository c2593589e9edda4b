/* The register space, and the three ways to it: two gateways in the PCI config space, and the BAR. */
#include "chip.h"

static const u32 BAD_ACCESS = 0xbadacce5;
enum { SPI_BUSY = 1 << 30, COMMAND_GO = 1 << 23 };

/* Reading a semaphore takes it. */
static u32 read_register(u32 at) {
    if (at >= BAR_SIZE)
        return BAD_ACCESS;
    if (at >= SEMAPHORES && at < SEMAPHORES_END)
        return __atomic_exchange_n(&REGISTER(at), 1, __ATOMIC_SEQ_CST);
    return REGISTER(at);
}

static void write_register(u32 at, u32 value) {
    if (at >= BAR_SIZE || at == HARDWARE_ID)
        return;
    REGISTER(at) = value;
    if (at == SPI_COMMAND && value & SPI_BUSY) {
        REGISTER(at) &= ~SPI_BUSY;
        run_spi(value);
    }
    if (at == COMMAND_CONTROL && value & COMMAND_GO && chip->firmware.running)
        run_command();
}

/* ---- The config space ---- */

enum { GATE_ADDRESS = 0x58, GATE_DATA = 0x5c };
enum { VSEC_CONTROL = 1, VSEC_COUNTER, VSEC_SEMAPHORE, VSEC_ADDRESS, VSEC_DATA };

static u32 gate; /* each process has its own, so that it needs no lock */

static bool is_in_vsec(off_t at) { return chip->has_vsec && at > VSEC_AT && at < VSEC_AT + 4 * VSEC_WORDS; }

/* Running firmware shows a vendor-specific capability. Here it offers the register space alone, and not the two more
 * that mstflint asks of it. That is inferred: it makes releases from 4.30 on fail in the ways that owners report. */
static void write_vsec(u32 word, u32 value) {
    enum { REGISTER_SPACE = 2, SPACE_EXISTS = 1 << 29 };
    const u32 flag = 1u << 31; /* asks for a write, and flips when the access is done */
    switch (word) {
    case VSEC_CONTROL:
        value &= 0xffff;
        if (value == REGISTER_SPACE)
            value |= SPACE_EXISTS;
        break;
    case VSEC_ADDRESS:
        if (value & flag)
            write_register(value & ~flag, chip->vsec[VSEC_DATA]);
        else
            chip->vsec[VSEC_DATA] = read_register(value);
        value ^= flag;
        break;
    }
    chip->vsec[word] = value;
}

/* Returns false for a word that belongs to no gateway. */
bool read_config(off_t at, u32 *value) {
    if (at == GATE_ADDRESS) {
        *value = gate;
    } else if (at == GATE_DATA) {
        *value = read_register(gate & ~3);
    } else if (is_in_vsec(at)) {
        if (at == VSEC_AT + 4 * VSEC_COUNTER)
            chip->vsec[VSEC_COUNTER]++;
        *value = chip->vsec[(at - VSEC_AT) / 4];
    } else {
        return false;
    }
    return true;
}

void write_config(off_t at, u32 value) {
    if (at == GATE_ADDRESS)
        gate = value;
    else if (at == GATE_DATA)
        write_register(gate & ~3, value);
    else if (is_in_vsec(at))
        write_vsec((at - VSEC_AT) / 4, value);
}

/* ---- The BAR ---- */

static u8 *map_memory(size_t size, int protection) {
    return REAL(mmap)(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

#ifdef __x86_64__
static u8 *bar;

/* An instruction that moves 32 bits to or from memory. */
struct move {
    u8 opcode;
    int operand; /* a register, as its index in the signal's context */
    u8 *rest;    /* what follows the address: a constant, or the next instruction */
};

static struct move decode(u8 *code) {
    static const int registers[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                                    REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    enum { REX = 0x40, REX_HIGH_REGISTER = 4, HAS_INDEX_BYTE = 4, NO_BASE = 5, SHORT_OFFSET = 1, LONG_OFFSET = 2 };
    u8 prefix = (*code & 0xf0) == REX ? *code++ : 0;
    u8 opcode = *code++;
    u8 form = *code++;
    int mode = form >> 6;
    int number = (form >> 3 & 7) + (prefix & REX_HIGH_REGISTER ? 8 : 0);
    int base = form & 7;
    if (base == HAS_INDEX_BYTE)
        base = *code++ & 7;
    if (mode == SHORT_OFFSET)
        code += 1;
    else if (mode == LONG_OFFSET || base == NO_BASE)
        code += 4;
    return (struct move){.opcode = opcode, .operand = registers[number], .rest = code};
}

/* Carries out the move that touched the BAR. Any other fault is the program's own. */
static void on_fault(int number, siginfo_t *info, void *context) {
    enum { STORE = 0x89, LOAD = 0x8b, STORE_CONSTANT = 0xc7 };
    greg_t *cpu = ((ucontext_t *)context)->uc_mcontext.gregs;
    size_t at = (u8 *)info->si_addr - bar;
    if (at >= BAR_SIZE) {
        signal(number, SIG_DFL);
        return;
    }
    struct move move = decode((u8 *)cpu[REG_RIP]);
    switch (move.opcode) {
    case LOAD:
        cpu[move.operand] = __builtin_bswap32(read_register(at));
        break;
    case STORE:
        write_register(at, __builtin_bswap32(cpu[move.operand]));
        break;
    case STORE_CONSTANT:
        write_register(at, __builtin_bswap32(*(u32 *)move.rest));
        move.rest += 4;
        break;
    default:
        dprintf(STDERR_FILENO, "chip: cannot emulate instruction %#x\n", move.opcode);
        abort();
    }
    cpu[REG_RIP] = (greg_t)move.rest;
}

static void *map_trapping_bar(size_t size) {
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    sigfillset(&action.sa_mask); /* mstflint's own handlers use the BAR too */
    sigaction(SIGSEGV, &action, NULL);
    bar = map_memory(size, PROT_NONE);
    return bar;
}
#endif

void *map_bar(size_t size, off_t at) {
    if (at + size > BAR_SIZE) { /* as in the kernel */
        errno = EINVAL;
        return MAP_FAILED;
    }
#ifdef __x86_64__
    if (option("CHIP_BAR", 0))
        return map_trapping_bar(size);
#endif
    return memset(map_memory(size, PROT_READ | PROT_WRITE), 0xff, size);
}
