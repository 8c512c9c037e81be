# find_package(randen CONFIG REQUIRED), then link randen::core: randend's engines, keys and
# samplers, with no gRPC. It brings the Abseil, libsodium and libstdc++ that it was built with.
if(TARGET randen::core)
  return()
endif()

get_filename_component(_randen_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
file(GLOB _randen_libraries
  "${_randen_root}/lib/libabsl_*" "${_randen_root}/lib/libsodium.*"
  "${_randen_root}/lib/libstdc++.*" "${_randen_root}/lib/libgcc_s.*")

add_library(randen::core SHARED IMPORTED)
set_target_properties(randen::core PROPERTIES
  IMPORTED_LOCATION "${_randen_root}/lib/libranden_core.so"
  INTERFACE_INCLUDE_DIRECTORIES "${_randen_root}/include/randen"
  INTERFACE_COMPILE_FEATURES cxx_std_20
  # Some sampling code is inline, and a fused multiply-add would change session results.
  INTERFACE_COMPILE_OPTIONS -ffp-contract=off
  INTERFACE_LINK_LIBRARIES "-Wl,--push-state,--as-needed;${_randen_libraries};-Wl,--pop-state")

unset(_randen_libraries)
unset(_randen_root)
