#include <stdio.h>
#include "registry.h"

int main() {
  register_square();
  if (!save_square()) {
    puts("cannot save Square: unregistered type");
    return 1;
  }
  puts("saved Square");
}
