# llama-cpp-python forces on llama.cpp's "common" library, which it never loads and which takes
# most of the build time. A plain variable, set inside that project, hides the forced one.
set(LLAMA_BUILD_COMMON OFF)

# Nearly all the remaining time goes on the files that describe each architecture, which do no
# arithmetic. Compiled together and less optimised, they run as fast.
function(antiphon_lean_llama)
  get_target_property(sources llama SOURCES)
  get_target_property(folder llama SOURCE_DIR)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${folder}")
    file(STRINGS "${source}" own_names REGEX "^(static|namespace|using|#define|struct|class|const|enum|inline)")
    if(own_names OR NOT source MATCHES "/models/")
      list(APPEND alone "${source}")
    endif()
  endforeach()
  set_source_files_properties(${alone} TARGET_DIRECTORY llama PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  set_target_properties(llama PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 40)
  target_precompile_headers(llama PRIVATE "${folder}/llama-model.h")
  target_compile_options(llama PRIVATE -O1)
endfunction()
cmake_language(DEFER CALL antiphon_lean_llama)
