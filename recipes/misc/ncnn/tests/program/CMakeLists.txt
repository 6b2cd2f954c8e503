cmake_minimum_required(VERSION 3.20)
project(run-layer CXX)

find_package(ncnn REQUIRED)
add_executable(run-layer main.cpp)
target_compile_features(run-layer PRIVATE cxx_std_17)
target_compile_definitions(run-layer PRIVATE CUSTOM_SHADER="${CMAKE_CURRENT_SOURCE_DIR}/squareplus.comp")
target_link_libraries(run-layer PRIVATE ncnn)
