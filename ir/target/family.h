// A family: the targets for which one C file has kernels. It picks among them when it is called.
#ifndef FUSEC_IR_TARGET_FAMILY_H
#define FUSEC_IR_TARGET_FAMILY_H

#include "ir/target/target.h"

enum { MOST_IN_FAMILY = 5 };

typedef struct {
    const char *name;
    // The names of its targets, best first. The first, its leader, decides the form of the weights.
    // The last, its baseline, runs on every processor of the architecture.
    const char *members[MOST_IN_FAMILY];
} Family;

const Family *find_family(const char *name); // NULL if there is none
const Family *nth_family(int n);             // NULL past the last

const Target *nth_member(const Family *family, int n); // NULL past the last
const Target *member_for_host(const Family *family);   // the best that runs here, or the leader

// Whether code with no dot product gains nothing from `better`.
bool adds_only_dots(const Target *better, const Target *plainer);

#endif
