// The four functions that better-sqlite3's binary uses and RHEL 8 and SLES 15 lack. Until 2.33,
// glibc had `stat` only as `__xstat`, whose first argument names the layout of the result.
#ifdef __x86_64__
enum { LAYOUT = 1 };
#else
enum { LAYOUT = 0 };
#endif

int __xstat64(int layout, const char *path, void *result);
int __lxstat64(int layout, const char *path, void *result);
int __fxstat64(int layout, int descriptor, void *result);
void __cxa_throw_bad_array_new_length(void);

int stat64(const char *path, void *result) { return __xstat64(LAYOUT, path, result); }
int lstat64(const char *path, void *result) { return __lxstat64(LAYOUT, path, result); }
int fstat64(int descriptor, void *result) { return __fxstat64(LAYOUT, descriptor, result); }

// std::__throw_bad_array_new_length(), from GCC 11's libstdc++.
void _ZSt28__throw_bad_array_new_lengthv(void) { __cxa_throw_bad_array_new_length(); }
