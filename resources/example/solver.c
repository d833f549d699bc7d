const char *solver_name(void) { return "STAND-IN for a CUDA Fortran library"; }
