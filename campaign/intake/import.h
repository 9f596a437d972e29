/* Adding the nodes of ONNX models, and the calls of scripts, to a campaign's corpus. */
#ifndef RK_CAMPAIGN_INTAKE_IMPORT_H
#define RK_CAMPAIGN_INTAKE_IMPORT_H

#include "host/target.h"

typedef struct rk_imported {
    size_t models, scripts, unreadable; /* files, and for `unreadable` also folders and sets of test data */
    size_t cases, skipped, failures;    /* nodes */
} rk_imported;

/* The target runs the nodes of a larger model, so that later ones get real inputs. What is skipped,
 * unreadable or fails is named on standard error. An error is Rankle's or the target's, never a file's. */
bool rk_import(const rk_target *target, const char *campaign, char **paths, rk_imported *imported,
               GError **error);

#endif
