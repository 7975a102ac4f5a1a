#define HELPER static inline
#define KERNEL static
#define ALIGNED
