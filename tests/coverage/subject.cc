// Compiled code with each kind of control flow that coverage follows. Every entry takes and returns an int.
#include <cerrno>
#include <cstdlib>
#include <cstring>

#define ENTRY extern "C" __attribute__((noinline))

static thread_local volatile int sink __attribute__((tls_model("initial-exec")));

ENTRY int helper(int n) {
    sink = n;
    return n * 3 + 1;
}

ENTRY __attribute__((cold)) int rare(int n) {
    sink = -n;
    return -n;
}

ENTRY int branches(int n) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += i % 3 ? helper(i) : i;
    return n == 7 ? rare(sum) + rare(n) : sum;
}

#define CASE(n)                                                                                              \
    case n:                                                                                                  \
        sum += helper(sum * (n + 2)) ^ helper(n);                                                            \
        sink = sum >> n;                                                                                     \
        break;
#define CASES CASE(0) CASE(1) CASE(2) CASE(3) CASE(4) CASE(5)

ENTRY int table(int n) {
    int sum = 1;
    switch (n) {
        CASES
    case 7:
        return rare(n) + 2;
    }
    return sum;
}

// The table's address is loaded once, outside the loop.
ENTRY int table_in_loop(int n) {
    int sum = 1;
    for (int i = 0; i < 3; i++)
        switch (sink = n, sink) { CASES }
    return sum & 0xffff;
}

ENTRY int table_of_shifted(int n) {
    int sum = 1;
    sink = n * 8 + 3;
    switch (static_cast<unsigned>(sink) >> 3) { CASES }
    return sum;
}

// The only comparison is not the switch's own, and allows far more than the table holds.
ENTRY int table_unchecked(int n) {
    int sum = 1;
    sink = n % 6;
    unsigned index = static_cast<unsigned>(sink);
    if (index > 40)
        return 0;
    switch (index) {
        CASES
    default:
        __builtin_unreachable();
    }
    return sum + table(n);
}

ENTRY int computed_goto(int n) {
    static void *const labels[] = {&&first, &&second, &&third};
    goto *labels[n % 3];
first:
    sink = 1;
second:
    return sink = n + 2;
third:
    return sink = n * 5;
}

static int (*volatile pointers[])(int) = {helper, rare, abs};

ENTRY int tail_calls(int n) {
    return pointers[n % 3](n);
}

struct cleanup {
    ~cleanup() {
        helper(9);
    }
};

ENTRY int thrower(int n) {
    cleanup on_exit;
    if (n == 1)
        throw n;
    if (n == 3)
        throw 0.5;
    return n;
}

ENTRY int exceptions(int n) {
    try {
        return thrower(n) + 100;
    } catch (int caught) {
        return helper(caught);
    } catch (...) {
        return rare(n);
    }
}

ENTRY int keeps_errno(int n) {
    errno = n;
    sink = table(n) + table_unchecked(n) + branches(n);
    return *static_cast<volatile int *>(&errno);
}

ENTRY int thresholds(int n) {
    if (n == 123456)
        return rare(n) + branches(n % 8) + table(n);
    sink = n;
    if (sink > 70000)
        return helper(n) + 1;
    return n & 64 ? helper(n) + 2 : n;
}

ENTRY int reals(int n) {
    sink = n;
    return sink * 0.5 > 1000.25 ? helper(n) + 1 : 0;
}

ENTRY int words(int n) {
    static int (*volatile compare)(const char *, const char *) = strcmp;
    static const char *volatile given = "mean";
    return compare(given, "median") == 0 ? helper(n) + 1 : 0;
}

// Each relation guards a call, so that it is a branch. Their outcomes are the bits of the result.
ENTRY int relations(int n) {
    int bits = 0, sum;
#define RELATION(test)                                                                                       \
    bits *= 2;                                                                                               \
    if (sink = n, test)                                                                                      \
        bits += helper(0);
    RELATION(sink == 5)
    RELATION(sink < 5)
    RELATION(sink <= -5)
    RELATION(sink < 0)
    RELATION(static_cast<unsigned>(sink) < 9)
    RELATION(static_cast<unsigned>(sink) > static_cast<unsigned>(sink / 2 + 3))
    RELATION(sink >= sink / 2 + 3)
    RELATION(sink / static_cast<double>(sink) == 1)
    RELATION(__builtin_sadd_overflow(sink, 2000000000, &sum))
    return bits;
}
