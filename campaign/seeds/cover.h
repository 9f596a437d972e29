/* The fewest small Cases that have every feature which any Case on offer had. */
#ifndef RK_CAMPAIGN_SEEDS_COVER_H
#define RK_CAMPAIGN_SEEDS_COVER_H

#include "case/formats/wire.h"

#include <glib.h>

typedef struct rk_cover rk_cover;

rk_cover *rk_cover_new(void);
void rk_cover_free(rk_cover *cover);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rk_cover, rk_cover_free)

/* `features` are small guint numbers, each given once. A Case is kept if it is the smallest yet to have one
 * of them. Gives the kept copy, which lasts as long as the cover, or no bytes. */
rk_bytes rk_cover_offer(rk_cover *cover, rk_bytes packed, const GArray *features);
/* Greedily: the Case with the most features that no earlier one had. No bytes once there is none. */
rk_bytes rk_cover_take(rk_cover *cover);

#endif
