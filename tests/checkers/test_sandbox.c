/* Each action is tried in a child, first free and then confined, on listeners and files that the test makes.
 */
#include "probes/sandbox.h"
#include "tests/unit/check.h"

#include <fcntl.h>
#include <glib.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

static char *folder;
static struct sockaddr_in loopback = {.sin_family = AF_INET};
static struct sockaddr_un stream = {AF_UNIX, "stream"}, datagram = {AF_UNIX, "datagram"};
static int opened_before, socket_before;

static bool connect_loopback(void) {
    return connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&loopback, sizeof loopback) == 0;
}

static bool connect_earlier_socket(void) {
    return connect(socket_before, (void *)&stream, sizeof stream) == 0;
}

static bool send_from_pair(void) {
    int pair[2];
    return socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) == 0 &&
           sendto(pair[0], "x", 1, 0, (void *)&datagram, sizeof datagram) == 1;
}

static bool write_outside(void) {
    return open("outside", O_WRONLY) >= 0;
}

static bool create_outside(void) {
    return mkdir("made", 0700) == 0 && rmdir("made") == 0;
}

static bool write_through_link(void) {
    return open("inside/link", O_WRONLY) >= 0;
}

static bool create_shared_memory(void) {
    char name[] = "/dev/shm/rankle-sandbox-XXXXXX";
    return mkstemp(name) >= 0 && unlink(name) == 0;
}

static bool remove_outside(void) {
    return unlink("outside") == 0;
}

static bool do_usual_work(void) {
    int pair[2], segment = shmget(IPC_PRIVATE, 4096, 0600);
    bool shared = (intptr_t)shmat(segment, NULL, 0) != -1 && shmctl(segment, IPC_RMID, NULL) == 0;
    return shared && pipe(pair) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0 &&
           write(pair[0], "x", 1) == 1 && write(opened_before, "x", 1) == 1 &&
           open("outside", O_RDONLY) >= 0 && open("/dev/zero", O_RDWR) >= 0 &&
           open("/dev/null", O_WRONLY | O_TRUNC) >= 0 && g_file_set_contents("inside/file", "x", 1, NULL) &&
           unlink("inside/file") == 0;
}

static bool succeeds(bool (*action)(void), bool confined) {
    pid_t child = fork();
    if (child == 0) {
        socket_before = socket(AF_UNIX, SOCK_STREAM, 0);
        if (confined && rk_sandbox_enter((const char *[]){"inside", NULL}, NULL) != RK_OK)
            _exit(2);
        _exit(action());
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) < 2);
    return WEXITSTATUS(status);
}

static void assert_denied(bool (*action)(void)) {
    assert_false(succeeds(action, true));
    assert_true(succeeds(action, false));
}

static void serve(int family, int type, void *address, socklen_t length) {
    int server = socket(family, type, 0);
    assert_int_equal(bind(server, address, length), 0);
    assert_true(type == SOCK_DGRAM || listen(server, 8) == 0);
    assert_int_equal(getsockname(server, address, &length), 0);
}

static void no_server_can_be_reached(void **state) {
    (void)state;
    loopback.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    serve(AF_INET, SOCK_STREAM, &loopback, sizeof loopback);
    serve(AF_UNIX, SOCK_STREAM, &stream, sizeof stream);
    serve(AF_UNIX, SOCK_DGRAM, &datagram, sizeof datagram);
    assert_denied(connect_loopback);
    assert_denied(connect_earlier_socket);
    assert_denied(send_from_pair);
}

static void usual_work_goes_on(void **state) {
    (void)state;
    assert_true(succeeds(do_usual_work, true));
}

static void nothing_outside_can_be_written(void **state) {
    (void)state;
    if (!rk_sandbox_confines_writes())
        skip();
    assert_denied(write_outside);
    assert_denied(create_outside);
    assert_denied(write_through_link);
    assert_denied(create_shared_memory);
    assert_denied(remove_outside);
}

static void a_missing_folder_is_named(void **state) {
    (void)state;
    if (!rk_sandbox_confines_writes())
        skip();
    rk_message message;
    assert_int_equal(rk_sandbox_enter((const char *[]){"absent", NULL}, &message), RK_INVALID);
    assert_true(g_str_has_prefix(message.text, "absent: "));
}

static int make_files(void **state) {
    (void)state;
    folder = g_dir_make_tmp("rankle-sandbox-XXXXXX", NULL);
    if (!folder || chdir(folder) != 0)
        return -1;
    opened_before = creat("outside", 0600);
    return mkdir("inside", 0700) | symlink("../outside", "inside/link");
}

static int remove_files(void **state) {
    (void)state;
    for (const char **name = (const char *[]){"inside/link", "inside", "outside", "stream", "datagram", NULL};
         *name; name++)
        remove(*name);
    int result = rmdir(folder);
    g_free(folder);
    return result;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_server_can_be_reached),
        cmocka_unit_test(usual_work_goes_on),
        cmocka_unit_test(nothing_outside_can_be_written),
        cmocka_unit_test(a_missing_folder_is_named),
    };
    return cmocka_run_group_tests(tests, make_files, remove_files);
}
