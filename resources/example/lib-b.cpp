#include "registry.h"

extern const char lib_b_stand_in[] = "STAND-IN for a library built by nvc++ -acc";

bool save_square() { return Registry::instance().types > 0; }
