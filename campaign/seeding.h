/* An operator's corpus, before its first turn. */
#ifndef RK_CAMPAIGN_SEEDING_H
#define RK_CAMPAIGN_SEEDING_H

#include "campaign/turn.h"

/* Adds the shipped and imported Cases, and replays under the full limits those that fuzzing would not do
 * justice to: the user's own, and any that an engine cannot take. */
bool rk_prepare_corpus(rk_turn *turn, const char *op, GError **error);

#endif
