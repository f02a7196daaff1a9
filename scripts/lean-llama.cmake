# llama-cpp-python forces on llama.cpp's "common" library, which it never loads and which takes
# most of the build time. A plain variable, set inside that project, hides the forced one.
set(LLAMA_BUILD_COMMON OFF)
