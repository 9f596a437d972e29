/* What the tests of coverage share: the subject library, and a process for each test. */
#ifndef RK_TESTS_COVERAGE_RIG_H
#define RK_TESTS_COVERAGE_RIG_H

#include "probes/coverage.h"
#include "tests/unit/check.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef int rig_entry(int);

/* Loads one build of the subject, such as "gcc". */
void rig_load(const char *build);
void rig_start(void);
void *rig_symbol(const char *name);
int rig_call(const char *name, int argument);
/* Where the subject is loaded. */
uint8_t *rig_base(void);
bool rig_is_reported(const void *address);
void rig_assert_no_block_twice(void);
/* Zeroed memory that children share. */
void *rig_share(size_t size);

/* Runs `body` in a child, where a failed assertion aborts, and returns its wait status. */
int rig_fork(void (*body)(const void *), const void *data);

/* Coverage starts once in a process, so each test gets its own. */
typedef struct rig_test {
    void (*body)(const void *);
    const void *data;
} rig_test;
void rig_run(void **state);
#define RIG_TEST(body, data)                                                                                 \
    {                                                                                                        \
#body " " data, rig_run, NULL, NULL, &(rig_test) {                                                   \
            body, data                                                                                       \
        }                                                                                                    \
    }

#endif
