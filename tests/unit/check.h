/* cmocka, after the headers that it needs first. */
#ifndef RK_TESTS_CHECK_H
#define RK_TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#endif
