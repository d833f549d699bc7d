// A registry kept in a header, as cereal keeps its polymorphic types. Each library that uses it
// holds a weak copy, and relies on ld.so to make them all one.
struct Registry {
  int types;

  static Registry &instance() {
    static Registry registry;
    return registry;
  }
};

void register_square();
bool save_square();
