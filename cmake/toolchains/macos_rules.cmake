# zig does not know -bundle, and dlopen loads a dynamic library just as well.
set(CMAKE_SHARED_MODULE_CREATE_CXX_FLAGS -dynamiclib)
