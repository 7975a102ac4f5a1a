#if (defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__) || defined(__BIG_ENDIAN__)
#error "for a big-endian processor, generate this file with --target portable --weights source"
#endif
