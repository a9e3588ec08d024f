// Loads and calls a plugin.
#pragma once

#if defined(_WIN32)
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include <gtest/gtest.h>

#include "plugin_api.hpp"

class Library {
 public:
#if defined(_WIN32)
  void load(const char* path) { ASSERT_NE(library_ = LoadLibraryA(path), nullptr); }
  void unload() { FreeLibrary(library_); }
  static bool is_loaded(const char* path) { return GetModuleHandleA(path) != nullptr; }
#else
  void load(const char* path) {
    ASSERT_NE(library_ = dlopen(path, RTLD_NOW), nullptr) << dlerror();
  }
  void unload() { dlclose(library_); }
  static bool is_loaded(const char* path) {
    void* again = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    return again != nullptr && dlclose(again) == 0;
  }
#endif

  void call(const char* name, ev::Bus& bus) { reinterpret_cast<PluginCall*>(find(name))(bus); }

 private:
#if defined(_WIN32)
  void* find(const char* name) { return reinterpret_cast<void*>(GetProcAddress(library_, name)); }
  HMODULE library_ = nullptr;
#else
  void* find(const char* name) { return dlsym(library_, name); }
  void* library_ = nullptr;
#endif
};

/// For tests that run on a plugin with hidden visibility, and then on one with the default.
inline const char* name_build(const testing::TestParamInfo<const char*>& plugin) {
  const char* const names[] = {"Hidden", "Visible", "HiddenHeaderOnly", "VisibleHeaderOnly"};
  return names[plugin.index];
}
