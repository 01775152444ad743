// The stb libraries that compile without being configured.
#define STB_C_LEXER_IMPLEMENTATION
#define STB_DIVIDE_IMPLEMENTATION
#define STB_DS_IMPLEMENTATION
#define STB_DXT_IMPLEMENTATION
#define STB_HEXWAVE_IMPLEMENTATION
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_INCLUDE_IMPLEMENTATION
#define STB_PERLIN_IMPLEMENTATION
#define STB_RECT_PACK_IMPLEMENTATION
#define STB_SPRINTF_IMPLEMENTATION
#define STB_TRUETYPE_IMPLEMENTATION
#include <string.h>

#include <stb/stb_c_lexer.h>
#include <stb/stb_divide.h>
#include <stb/stb_ds.h>
#include <stb/stb_dxt.h>
#include <stb/stb_hexwave.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stb/stb_include.h>
#include <stb/stb_perlin.h>
#include <stb/stb_rect_pack.h>
#include <stb/stb_sprintf.h>
#include <stb/stb_truetype.h>
#if __has_include(<stb/stb_image_resize.h>)
#include <stb/stb_image_resize.h>
#endif
#include <stb/stb_vorbis.h>
