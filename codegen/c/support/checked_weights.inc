/* The weights that last passed their check. Threads that race here only repeat that check. */
static const void *volatile fusec_checked_weights;
#if defined(__GNUC__) && defined(__ATOMIC_RELAXED)
#define CHECKED_WEIGHTS __atomic_load_n(&fusec_checked_weights, __ATOMIC_RELAXED)
#define SET_CHECKED_WEIGHTS(to) __atomic_store_n(&fusec_checked_weights, to, __ATOMIC_RELAXED)
#else
#define CHECKED_WEIGHTS fusec_checked_weights
#define SET_CHECKED_WEIGHTS(to) (fusec_checked_weights = (to))
#endif
