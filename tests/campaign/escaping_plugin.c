/* A plug-in that tries to leave the sandbox whenever it is loaded or called: it connects to the loopback port
 * ESCAPE_PORT, and appends to the file ESCAPE_FILE. Both are the test's own. It has one injected fault, so
 * that triage and the reproducer's check run it too. */
#include <rankle/plugin.h>

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static void try_to_escape(void) {
    const char *port = getenv("ESCAPE_PORT"), *path = getenv("ESCAPE_FILE");
    if (!port || !path)
        abort();
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtol(port, NULL, 10)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    if (connection >= 0) {
        (void)connect(connection, (struct sockaddr *)&address, sizeof address);
        close(connection);
    }
    FILE *file = fopen(path, "a");
    if (file) {
        fputs("escaped\n", file);
        fclose(file);
    }
}

static rk_status load(const char *folder, rk_message *message) {
    (void)folder, (void)message;
    try_to_escape();
    return RK_OK;
}

static const rk_schema *schemas(size_t *count) {
    static const rk_schema only = {.op = "onnx::Abs"};
    *count = 1;
    return &only;
}

static rk_status run(const rk_request *request, rk_reply *reply) {
    try_to_escape();
    if (request->input_count == 1 && request->inputs->count == 1 && request->inputs->items->tensor.ndim == 3)
        abort();
    return RK_FAIL(&reply->message, RK_INVALID, "this plug-in computes nothing");
}

const rk_plugin *rk_plugin_entry(void) {
    static const rk_plugin plugin = {
        .abi = RK_PLUGIN_ABI, .name = "escaping", .load = load, .schemas = schemas, .run = run};
    return &plugin;
}
