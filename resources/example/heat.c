#include <stdio.h>

const char *solver_name(void);

int main(void) { printf("%s: no kernel is launched\n", solver_name()); }
