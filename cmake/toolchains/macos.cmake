# For `zig c++ -target aarch64-macos`, given as CMAKE_CXX_COMPILER.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
