/* Small files and messages, for operators that parse them. Most are valid; in some, one number is not. */
#ifndef RK_HARNESSES_GENERATE_FORMATS_H
#define RK_HARNESSES_GENERATE_FORMATS_H

#include "harnesses/generate/draft.h"

#include <rankle/value.h>

/* PNG, JPEG, GIF, BMP or WAV. */
rk_string rk_draw_media(rk_draft *draft);
/* A zlib or gzip stream. */
rk_string rk_draw_compressed(rk_draft *draft);
/* The protobuf of a tensor, or of an example with named features. */
rk_string rk_draw_serialized(rk_draft *draft);
/* The protobuf of the indices, the values or the shape of a sparse vector. */
rk_string rk_draw_sparse_part(rk_draft *draft);

#endif
