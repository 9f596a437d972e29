#include "probes/budget.h"

#include "probes/report.h"

#include <signal.h>
#include <stdatomic.h>

static const size_t loading_floor = (size_t)128 << 20;
static const size_t loading_ratio = 1000;

static size_t limit, model, held_before_loading;
static atomic_size_t held, peak, refused;

void rk_budget_begin(size_t cap) {
    limit = cap ? cap : SIZE_MAX;
    model = 0;
    atomic_store_explicit(&held, 0, memory_order_relaxed);
    atomic_store_explicit(&peak, 0, memory_order_relaxed);
    atomic_store_explicit(&refused, 0, memory_order_relaxed);
}

rk_checker_usage rk_budget_end(void) {
    return (rk_checker_usage){.peak = peak, .refused = refused};
}

void rk_checker_loading(size_t model_bytes) {
    held_before_loading = held;
    model = model_bytes;
}

static size_t saturating_sum(size_t left, size_t right) {
    return left > SIZE_MAX - right ? SIZE_MAX : left + right;
}

static size_t saturating_difference(size_t left, size_t right) {
    return left > right ? left - right : 0;
}

static void check_proportion(size_t size) {
    size_t model_bytes = model;
    size_t total = saturating_sum(saturating_difference(held, held_before_loading), size);
    if (model_bytes && total >= loading_floor && (total - 1) / loading_ratio >= model_bytes)
        rk_report_fault(SIGABRT, "memory", "loading a model of %zu bytes asks for %zu bytes", model_bytes,
                        total);
}

static bool is_first_refusal(size_t size) {
    size_t none = 0;
    return atomic_compare_exchange_strong(&refused, &none, size);
}

void rk_budget_refuse(size_t size) {
    if (is_first_refusal(size))
        rk_report_line(RK_REPORT_REFUSAL " of %zu bytes: the system has no room for it", size);
}

bool rk_budget_take(size_t size) {
    check_proportion(size);
    size_t before = held, after;
    do {
        after = saturating_sum(before, size);
        if (after > limit) {
            if (is_first_refusal(size))
                rk_report_line(RK_REPORT_REFUSAL " of %zu bytes: the cap is %zu", size, limit);
            return false;
        }
    } while (!atomic_compare_exchange_weak(&held, &before, after));
    size_t highest = peak;
    while (highest < after && !atomic_compare_exchange_weak(&peak, &highest, after)) {
    }
    return true;
}

void rk_budget_give_back(size_t size) {
    size_t before = held;
    while (!atomic_compare_exchange_weak(&held, &before, saturating_difference(before, size))) {
    }
}
