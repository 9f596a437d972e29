/* Knows nothing of the checkers. It writes the byte at the given index of a 10-byte block, and never frees
 * it. */
#include <stdlib.h>

static volatile char *volatile block;

int main(int argc, char **argv) {
    block = malloc(10);
    block[strtol(argv[argc - 1], NULL, 10)] = 0;
    return 0;
}
