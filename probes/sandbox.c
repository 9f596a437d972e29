#include "probes/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* From version 3 of Landlock, which is newer than Debian 12's headers. */
#define ACCESS_TRUNCATE (1ULL << 14)
#define ACCESS_DEVICES (LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK)

static long landlock_version(void) {
    return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

bool rk_sandbox_confines_writes(void) {
    return landlock_version() >= 1;
}

static uint64_t write_rights(void) {
    long version = landlock_version();
    return LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
           LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SOCK |
           LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_SYM | ACCESS_DEVICES |
           (version >= 2 ? LANDLOCK_ACCESS_FS_REFER : 0) | (version >= 3 ? ACCESS_TRUNCATE : 0);
}

static rk_status allow(int ruleset, const char *path, uint64_t rights, rk_message *message) {
    struct landlock_path_beneath_attr rule = {rights, open(path, O_PATH | O_CLOEXEC)};
    rk_status status = RK_OK;
    if (rule.parent_fd < 0 ||
        syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0)
        status =
            RK_FAIL(message, RK_INVALID, "%s: cannot let the sandbox write there: %s", path, strerror(errno));
    if (rule.parent_fd >= 0)
        close(rule.parent_fd);
    return status;
}

static rk_status cannot_confine(const char *what, int error, rk_message *message) {
    return RK_FAIL(message, RK_UNSUPPORTED, "the sandbox cannot confine %s: %s", what, strerror(error));
}

static rk_status confine_writes(const char *const *folders, rk_message *message) {
    uint64_t rights = write_rights();
    struct landlock_ruleset_attr handled = {.handled_access_fs = rights};
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (ruleset < 0)
        return cannot_confine("writes", errno, message);
    rk_status status = allow(ruleset, "/dev/null", LANDLOCK_ACCESS_FS_WRITE_FILE, message);
    /* Mapping it is an old way to ask for memory. */
    if (status == RK_OK && access("/dev/zero", F_OK) == 0)
        status = allow(ruleset, "/dev/zero", LANDLOCK_ACCESS_FS_WRITE_FILE, message);
    for (; status == RK_OK && *folders; folders++)
        status = allow(ruleset, *folders, rights & ~ACCESS_DEVICES, message);
    if (status == RK_OK &&
        (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || syscall(SYS_landlock_restrict_self, ruleset, 0) != 0))
        status = cannot_confine("writes", errno, message);
    close(ruleset);
    return status;
}

static int add_network_rules(scmp_filter_ctx filter) {
    /* io_uring can open sockets with no system call for the filter to see. */
    static const int denied[] = {SCMP_SYS(socket),         SCMP_SYS(connect),
                                 SCMP_SYS(bind),           SCMP_SYS(io_uring_setup),
                                 SCMP_SYS(io_uring_enter), SCMP_SYS(io_uring_register)};
    /* One of a pair of datagram sockets can still send to any address. */
    const struct scmp_arg_cmp denied_pairs[] = {SCMP_A0(SCMP_CMP_NE, AF_UNIX, 0),
                                                SCMP_A1(SCMP_CMP_MASKED_EQ, 0xf, SOCK_DGRAM),
                                                SCMP_A1(SCMP_CMP_MASKED_EQ, 0xf, SOCK_RAW)};
    int result = 0;
    for (size_t i = 0; result == 0 && i < sizeof denied / sizeof *denied; i++)
        result = seccomp_rule_add(filter, SCMP_ACT_ERRNO(EACCES), denied[i], 0);
    for (size_t i = 0; result == 0 && i < sizeof denied_pairs / sizeof *denied_pairs; i++)
        result = seccomp_rule_add(filter, SCMP_ACT_ERRNO(EACCES), SCMP_SYS(socketpair), 1, denied_pairs[i]);
    return result;
}

static rk_status confine_network(rk_message *message) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int result = filter ? add_network_rules(filter) : -ENOMEM;
    if (result == 0)
        result = seccomp_load(filter);
    seccomp_release(filter);
    return result == 0 ? RK_OK : cannot_confine("the network", -result, message);
}

rk_status rk_sandbox_enter(const char *const *folders, rk_message *message) {
    rk_status status = rk_sandbox_confines_writes() ? confine_writes(folders, message) : RK_OK;
    return status == RK_OK ? confine_network(message) : status;
}
