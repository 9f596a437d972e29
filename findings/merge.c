#include "findings/merge.h"

#include "findings/faults.h"
#include "findings/store.h"
#include "host/files/read.h"
#include "host/text/messages.h"

/* One campaign's folder of a finding. */
typedef struct copy {
    rk_finding *finding;
    bool is_output;
    char *rank; /* the least is best */
} copy;

static void copy_free(void *pointer) {
    copy *self = pointer;
    rk_finding_free(self->finding);
    g_free(self->rank);
    g_free(self);
}

/* From what merging never changes, so that a merged copy ranks as the one that it came from. The latest case
 * goes first, and then files that someone has worked on, or may have. */
static char *rank_of(const rk_finding *finding, bool is_output, GError **error) {
    static const char *const names[] = {"log.txt", "original.pb", "case.json"};
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA1);
    RK_SCOPED_ARENA(arena);
    rk_bytes bytes;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = rk_finding_path(finding, NULL, names[i]);
        if (rk_read_bytes(&arena, path, &bytes, NULL))
            g_checksum_update(hash, bytes.data, (gssize)bytes.size);
    }
    rk_case item;
    if (!rk_finding_case(finding, NULL, "case.json", &arena, &item, error))
        return NULL;
    bool is_edited = rk_finding_is_edited(finding) || (is_output && !g_tree_nnodes(finding->files));
    return g_strdup_printf("%010d %d %d %020zu %s %d",
                           INT32_MAX - (int)CLAMP(finding->reopened, 0, INT32_MAX),
                           !is_edited + !(is_edited && is_output), !finding->reproduced, bytes.size,
                           g_checksum_get_string(hash), !is_output);
}

static int by_rank(const void *left, const void *right) {
    return strcmp((*(copy *const *)left)->rank, (*(copy *const *)right)->rank);
}

static void add_campaign(rk_merge *merge, GHashTable *copies, const char *campaign) {
    g_autoptr(GPtrArray) findings = rk_findings_load(campaign, &merge->unreadable);
    for (guint i = 0; i < findings->len; i++) {
        g_autoptr(GError) error = NULL;
        bool is_output = campaign == merge->out;
        copy offered = {findings->pdata[i], is_output, rank_of(findings->pdata[i], is_output, &error)};
        if (!offered.rank) {
            merge->unreadable++;
            rk_complain("left out: %s", error->message);
            continue;
        }
        findings->pdata[i] = NULL;
        g_autofree char *id = rk_finding_id(offered.finding->target, offered.finding->signature);
        if (!g_hash_table_contains(copies, id))
            g_hash_table_insert(copies, g_strdup(id), g_ptr_array_new_with_free_func(copy_free));
        g_ptr_array_add(g_hash_table_lookup(copies, id), g_memdup2(&offered, sizeof offered));
    }
}

static bool join_copies(const char *out, const char *id, GPtrArray *list, GError **error) {
    g_ptr_array_sort(list, by_rank);
    copy **copies = (copy **)list->pdata;
    guint own = 0;
    while (own < list->len && !copies[own]->is_output)
        own++;
    /* The folder in the output keeps its name, even if someone has changed it. */
    g_autofree char *name = g_strdup(own < list->len ? copies[own]->finding->id : id);
    rk_finding *best = copies[0]->finding;
    for (guint i = 0; i < list->len; i++) {
        g_free(copies[i]->finding->id);
        copies[i]->finding->id = g_strdup(name);
        if (i > 0)
            rk_finding_join(best, copies[i]->finding);
    }
    /* A folder that could not be read may be of a later format. */
    g_autofree char *folder = rk_finding_path(best, out, NULL);
    if (own == list->len && g_file_test(folder, G_FILE_TEST_EXISTS))
        return true;
    if (own > 0 && !rk_finding_copy(best, out, error))
        return false;
    for (guint i = 0; i < list->len; i++)
        if (i != own && !rk_finding_copy_additions(copies[i]->finding, out, error))
            return false;
    return rk_finding_update(best, out, error);
}

/* A folder in the output keeps its name, so those come first. Then those that were their campaign's first
 * fault of the signature, of which the same one gets the signature's own ID in any order. */
static int by_claim_to_id(const void *left, const void *right) {
    const copy *one = *(copy *const *)left, *other = *(copy *const *)right;
    int order = other->is_output - one->is_output;
    order = order ? order : g_strcmp0(one->finding->variant, other->finding->variant);
    order = order ? order : g_strcmp0(one->finding->trigger_key, other->finding->trigger_key);
    return order ? order : strcmp(one->rank, other->rank);
}

static const rk_finding *founder_of(const GPtrArray *fault) {
    return ((const copy *)fault->pdata[0])->finding;
}

/* Two findings that the output has apart stay apart. */
static GPtrArray *fault_for(const GPtrArray *faults, const copy *offered) {
    const rk_finding *finding = offered->finding;
    GPtrArray *found = NULL;
    for (guint i = faults->len; i-- > 0;) {
        const rk_finding *founder = founder_of(faults->pdata[i]);
        if (offered->is_output
                ? g_strcmp0(finding->variant, founder->variant) == 0
                : finding->trigger_key && (g_strcmp0(finding->trigger_key, founder->trigger_key) == 0 ||
                                           g_strcmp0(finding->trigger_key, founder->variant) == 0))
            return faults->pdata[i];
        found = !offered->is_output && rk_findings_may_be_one(finding, founder) ? faults->pdata[i] : found;
    }
    return found;
}

/* Campaigns may have met the faults of a signature in any order. The result has an array of copies for each,
 * all with one `variant`. */
static GPtrArray *faults_of(GPtrArray *copies) {
    GPtrArray *faults = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) variants = g_hash_table_new(g_str_hash, g_str_equal);
    g_ptr_array_sort(copies, by_claim_to_id);
    for (guint i = 0; i < copies->len; i++) {
        rk_finding *finding = ((copy *)copies->pdata[i])->finding;
        GPtrArray *fault = fault_for(faults, copies->pdata[i]);
        if (fault || g_hash_table_contains(variants, finding->variant ? finding->variant : "")) {
            g_free(finding->variant);
            finding->variant = g_strdup(fault ? founder_of(fault)->variant : finding->trigger_key);
        }
        if (!fault) {
            g_ptr_array_add(faults, fault = g_ptr_array_new());
            g_hash_table_add(variants, finding->variant ? finding->variant : "");
        }
        g_ptr_array_add(fault, copies->pdata[i]);
    }
    return faults;
}

/* Findings from different campaigns may have one cause, or one title. */
static bool relate(const char *out, GError **error) {
    g_autoptr(GPtrArray) findings = rk_findings_load(out, NULL), changed = g_ptr_array_new();
    g_autoptr(GHashTable) titles =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    rk_findings_link(findings, changed);
    for (guint i = 0; i < findings->len; i++) {
        rk_finding *finding = findings->pdata[i];
        if (!finding->title || rk_finding_is_fixed(finding))
            continue;
        if (!g_hash_table_contains(titles, finding->target))
            g_hash_table_insert(titles, g_strdup(finding->target),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL));
        GHashTable *taken = g_hash_table_lookup(titles, finding->target);
        if (g_hash_table_contains(taken, finding->title))
            g_ptr_array_add(changed, finding);
        rk_finding_take_title(finding, taken, (const char *[]){NULL});
    }
    for (guint i = 0; i < changed->len; i++)
        if (!rk_finding_update(changed->pdata[i], out, error))
            return false;
    return true;
}

bool rk_merge_findings(rk_merge *merge, GError **error) {
    g_autoptr(GHashTable) copies =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    add_campaign(merge, copies, merge->out);
    for (char **source = merge->sources; *source; source++)
        add_campaign(merge, copies, *source);
    merge->findings = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, copies);
    for (void *list; g_hash_table_iter_next(&each, NULL, &list);) {
        g_autoptr(GPtrArray) faults = faults_of(list);
        merge->findings += faults->len;
        for (guint i = 0; i < faults->len; i++) {
            const rk_finding *founder = founder_of(faults->pdata[i]);
            g_autofree char *key = rk_finding_key(founder), *id = rk_finding_id(founder->target, key);
            if (!join_copies(merge->out, id, faults->pdata[i], error))
                return false;
        }
    }
    return relate(merge->out, error);
}
