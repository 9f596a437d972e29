#include "probes/coverage/journal.h"

#include <stdatomic.h>
#include <sys/mman.h>

typedef struct shared_list {
    _Atomic uint32_t length;
    _Atomic rk_code_offset entries[];
} shared_list;

enum { LISTS = 3 };

static _Atomic uint16_t *marks;
static shared_list *lists[LISTS];

static shared_list *list_of(rk_mark mark) {
    return lists[__builtin_ctz(mark / RK_MARK_REACHED)];
}

/* Only the pages that are touched take memory, and fork copies no page table of a shared mapping. */
static void *share(size_t size) {
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_DONTDUMP);
    return memory;
}

bool rk_journal_open(rk_code_offset end) {
    marks = share(((size_t)end + 1) * sizeof *marks);
    for (size_t i = 0; marks && i < LISTS; i++) {
        lists[i] = share(sizeof(shared_list) + (size_t)end * sizeof(rk_code_offset));
        if (!lists[i])
            return false;
    }
    return marks != NULL;
}

unsigned rk_journal_marks(rk_code_offset place) {
    return marks[place];
}

void rk_journal_mark(rk_code_offset place, unsigned added) {
    if ((marks[place] & added) != added)
        marks[place] |= (uint16_t)added;
}

unsigned rk_journal_tally(rk_code_offset place) {
    return marks[place] & RK_MARK_BYTE;
}

void rk_journal_set_tally(rk_code_offset place, unsigned tally) {
    marks[place] ^= (uint16_t)(rk_journal_tally(place) ^ tally);
}

/* Storing an entry is what adds it. Whoever sees it next gives the mark and counts it, since the process that
 * stored it may be dead. */
rk_code_offset rk_journal_entry(rk_mark mark, size_t index) {
    shared_list *list = list_of(mark);
    rk_code_offset place = list->entries[index];
    uint32_t length = (uint32_t)index;
    if (place && list->length == length) {
        rk_journal_mark(place, mark);
        atomic_compare_exchange_strong(&list->length, &length, length + 1);
    }
    return place;
}

bool rk_journal_add(rk_mark mark, rk_code_offset place) {
    shared_list *list = list_of(mark);
    for (;;) {
        uint32_t length = list->length;
        if (marks[place] & mark)
            return false;
        rk_code_offset vacant = 0;
        bool stored = atomic_compare_exchange_strong(&list->entries[length], &vacant, place);
        rk_journal_entry(mark, length);
        if (stored)
            return true;
    }
}

size_t rk_journal_length(rk_mark mark) {
    const shared_list *list = list_of(mark);
    return list ? list->length : 0;
}
