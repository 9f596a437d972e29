#include "harnesses/engines/scratch.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPEN_FOLDERS = 16 };

static char folder[PATH_MAX];
static struct dirent **kept;
static int kept_count;

const char *rk_scratch_open(void) {
    const char *parent = getenv("RANKLE_SCRATCH");
    if (!parent)
        return NULL;
    snprintf(folder, sizeof folder, "%s/XXXXXX", parent);
    return mkdtemp(folder) && setenv("TMPDIR", folder, 1) == 0 ? folder : NULL;
}

void rk_scratch_keep(void) {
    kept_count = scandir(folder, &kept, NULL, NULL);
}

static bool is_kept(const char *path) {
    const char *name = path + strlen(folder) + 1;
    size_t length = strcspn(name, "/");
    for (int i = 0; i < kept_count; i++)
        if (strlen(kept[i]->d_name) == length && memcmp(kept[i]->d_name, name, length) == 0)
            return true;
    return false;
}

static int sweep_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type;
    if (place->level > 0 && !is_kept(path))
        remove(path);
    return 0;
}

void rk_scratch_sweep(void) {
    nftw(folder, sweep_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
