// Makes `fork` wait for work that a child could not take over, since the thread that does it would
// be missing there: work that holds a lock, ours or LLVM's, or that has a file half-written.
#ifndef FUSEC_DRIVER_LIBRARY_FORKS_H
#define FUSEC_DRIVER_LIBRARY_FORKS_H

// Pairs may nest, and any number of threads may be within one.
void hold_forks(void);
void allow_forks(void);

#endif
