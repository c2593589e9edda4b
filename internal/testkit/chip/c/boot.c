/* Boots the chip, and shows it in sysfs as Linux and its mlx4 drivers would. */
#include "chip.h"

#define RDMA_DEVICE DEVICE "/infiniband/mlx4_0"

enum { MELLANOX = 0x15b3, PLAIN_DEVICE = 0x1003, PRO_DEVICE = 0x1007, PRO_HARDWARE = 0x1f7 };
enum { ETHERNET_CLASS = 0x020000, INFINIBAND_CLASS = 0x020700, VPI_CLASS = 0x028000 };
enum port_type { NO_TYPE, INFINIBAND, ETHERNET }; /* as in LINK_TYPE and in port_type_array */

/* Where the Pro's 2.42.5000 has a compiled setting, and its value in a made-up image that lacks the word. */
struct field {
    int table;
    u32 address, bit, width, otherwise;
};
static const struct field CLASS = {1, 0x1fd08, 8, 24, VPI_CLASS};
static const struct field KEEPS_SETTINGS = {1, 0x1f1c4, 31, 1, true};
static const struct field SRIOV = {1, 0x1f0c0, 20, 1, true};
static const struct field LOG_BAR_SIZE = {1, 0x1f0c0, 26, 6, 3};
static const struct field VFS = {1, 0x1fdec, 16, 16, 8};
static const struct field PORTS = {2, 0x1f3a0, 0, 2, 2};
static const struct field SUGGESTS_ETHERNET = {2, 0x33e3c, 4, 1, false};

static u32 compiled(struct field field) {
    u32 word = compiled_word(field.table, field.address, field.otherwise << field.bit);
    return word >> field.bit & ((1u << field.width) - 1);
}

__attribute__((format(printf, 2, 3))) static void show(const char *path, const char *format, ...) {
    char text[200];
    va_list values;
    va_start(values, format);
    int length = vsnprintf(text, sizeof text, format, values);
    va_end(values);
    put(path, text, length);
}

/* ---- The ports ---- */

static bool read_stored(u32 type, u32 port, u32 *value) {
    u32 data[SETTING_WORDS] = {0};
    bool is_stored = chip->firmware.keeps_settings && read_setting(type, port, data) == OK;
    *value = data[0];
    return is_stored;
}

/* The firmware ignores the type of port 2 unless port 1 has one too. A stored VPI counts as none. */
static enum port_type stored_type(u32 port) {
    u32 value;
    if (!read_stored(SETTING_PORT_TYPE, 1, &value) || !read_stored(SETTING_PORT_TYPE, port, &value))
        return NO_TYPE;
    u32 type = value & 3;
    return type == INFINIBAND || type == ETHERNET ? type : NO_TYPE;
}

static void read_driver_options(const char *path, u32 types[2]) {
    FILE *file = REAL(fopen)(path, "r");
    if (!file)
        return;
    char line[1024], module[32];
    while (fgets(line, sizeof line, file)) {
        bool is_ours = sscanf(line, " options %31s", module) == 1 && !strcmp(module, "mlx4_core");
        const char *value = strstr(line, "port_type_array=");
        if (is_ours && value)
            sscanf(value, "port_type_array=%u,%u", &types[0], &types[1]);
    }
    fclose(file);
}

/* modprobe joins its files in the order of their names, so the last port_type_array wins. */
static enum port_type driver_type(u32 port) {
    u32 types[2] = {NO_TYPE, NO_TYPE};
    struct dirent **files;
    int count = scandir(INSIDE("/etc/modprobe.d"), &files, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "/etc/modprobe.d/%s", files[i]->d_name);
        if (!fnmatch("*.conf", path, 0))
            read_driver_options(INSIDE(path), types);
        free(files[i]);
    }
    if (count >= 0)
        free(files);
    if (types[0] == NO_TYPE && types[1] == INFINIBAND) /* the driver takes 0,1 as 1,1 */
        return INFINIBAND;
    u32 type = port <= 2 ? types[port - 1] : NO_TYPE;
    return type == INFINIBAND || type == ETHERNET ? type : NO_TYPE;
}

/* Sensing is left out: a link is always of the port's own type. */
static enum port_type port_type(u32 port) {
    if (stored_type(port))
        return stored_type(port);
    if (!chip->firmware.vpi)
        return compiled(CLASS) == ETHERNET_CLASS ? ETHERNET : INFINIBAND;
    if (driver_type(port))
        return driver_type(port);
    return compiled(SUGGESTS_ETHERNET) ? ETHERNET : INFINIBAND;
}

static void show_of_port(const char *pattern, u32 port, const char *text) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, pattern, port);
    show(path, "%s\n", text);
}

static void show_port(u32 port) {
    bool is_ethernet = port_type(port) == ETHERNET;
    bool has_link = option("CHIP_LINK", 0);
    const char *without_link = is_ethernet ? "3: Disabled" : "2: Polling";
    show_of_port(DEVICE "/mlx4_port%u", port, is_ethernet ? "eth" : "ib");
    show_of_port(RDMA_DEVICE "/ports/%u/link_layer", port, is_ethernet ? "Ethernet" : "InfiniBand");
    show_of_port(RDMA_DEVICE "/ports/%u/state", port, has_link ? "4: ACTIVE" : "1: DOWN");
    show_of_port(RDMA_DEVICE "/ports/%u/phys_state", port, has_link ? "5: LinkUp" : without_link);
    show_of_port(RDMA_DEVICE "/ports/%u/rate", port, has_link ? "40 Gb/sec (4X QDR)" : "10 Gb/sec (4X SDR)");
}

/* ---- The card ---- */

static void start_firmware(void) {
    enum { SMALLEST_LOG_BAR_SIZE = 3, LARGEST_LOG_BAR_SIZE = 9 }; /* the firmware ignores any other stored size */
    u32 class = compiled(CLASS);
    chip->firmware.chunk = image_chunk();
    chip->firmware.keeps_settings = compiled(KEEPS_SETTINGS);
    chip->firmware.vpi = class != ETHERNET_CLASS && class != INFINIBAND_CLASS;
    chip->firmware.sriov = compiled(SRIOV);
    chip->firmware.vfs = compiled(VFS);
    chip->firmware.log_bar_size = compiled(LOG_BAR_SIZE);
    u32 size;
    if (read_stored(SETTING_BAR_SIZE, 0, &size) && size >= SMALLEST_LOG_BAR_SIZE && size <= LARGEST_LOG_BAR_SIZE)
        chip->firmware.log_bar_size = size;
}

static void show_driver(struct image_info info) {
    show(RDMA_DEVICE "/board_id", "%s\n", info.psid);
    show(RDMA_DEVICE "/fw_ver", "%u.%u.%u\n", info.version[0] >> 16, info.version[1] >> 16, info.version[1] & 0xffff);
    for (u32 port = 1; port <= compiled(PORTS); port++)
        show_port(port);
    put("/sys/bus/pci/drivers/mlx4_core/bind", "", 0);
    show("/sys/module/mlx4_core/refcnt", "2\n");
    if (symlink("../../drivers/mlx4_core", INSIDE(DEVICE "/driver")))
        perror("chip: driver");
}

static u32 pci_device_id(void) {
    u32 hardware = REGISTER(HARDWARE_ID) & 0xffff;
    if (!chip->firmware.running)
        return hardware + 1; /* the id of flash recovery */
    return hardware == PRO_HARDWARE ? PRO_DEVICE : PLAIN_DEVICE;
}

static void show_pci_device(void) {
    /* Each capability has its id in the low byte, and the place of the next above it. */
    enum { POWER_AT = 0x40, EXPRESS_AT = 0x60, POWER = 0x01, EXPRESS = 0x10, VENDOR_SPECIFIC = 0x09 };
    u32 config[64] = {
        [0] = pci_device_id() << 16 | MELLANOX,
        [1] = 0x00100006, /* it has capabilities, decodes memory and masters the bus */
        [2] = VPI_CLASS << 8,
        [4] = 0xfb100004, /* the BAR */
        [0x34 / 4] = POWER_AT,
        [POWER_AT / 4] = EXPRESS_AT << 8 | POWER,
        [EXPRESS_AT / 4] = (chip->has_vsec ? VSEC_AT << 8 : 0) | EXPRESS,
        [VSEC_AT / 4] = 4 * VSEC_WORDS << 16 | VENDOR_SPECIFIC,
    };
    put(DEVICE "/config", config, sizeof config);
    put(DEVICE "/resource0", "", 0);
    show(DEVICE "/vendor", "%#06x\n", MELLANOX);
    show(DEVICE "/device", "%#06x\n", pci_device_id());
    show(DEVICE "/resource", "0x00000000fb100000 0x00000000fb1fffff 0x0000000000140204\n");
}

static void show_vpd(void) {
    static u8 vpd[32 << 10]; /* the most that PCI allows */
    FILE *file = REAL(fopen)(INSIDE("/vpd"), "r");
    if (!file)
        return;
    size_t size = fread(vpd, 1, sizeof vpd, file);
    fclose(file);
    put(DEVICE "/vpd", vpd, size);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    return remove(path);
}

void boot(void) {
    enum { OPEN_FOLDERS = 8 };
    nftw(INSIDE(DEVICE), remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    show("/proc/sys/kernel/random/boot_id", "%d\n", getpid()); /* another process makes each boot */
    put("/tmp/.keep", "", 0); /* mstflint makes its lock folder there */
    REGISTER(HARDWARE_ID) = option("CHIP_HW", PRO_HARDWARE);
    chip->spi.status = option("CHIP_STATUS", 0);
    chip->firmware.running = !option("CHIP_RECOVERY", 0) && find_image();
    chip->has_vsec = chip->firmware.running && option("CHIP_VSEC", 1);
    show_pci_device();
    show_vpd();
    if (!chip->firmware.running)
        return;
    struct image_info info = read_image_info();
    REGISTER(FIRMWARE_VERSION) = info.version[0];
    REGISTER(FIRMWARE_VERSION + 4) = info.version[1];
    start_firmware();
    show_driver(info);
}
