#include "registry.h"

void register_square() { Registry::instance().types++; }
