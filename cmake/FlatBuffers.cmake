# Sets HINDSIGHT_FLATC and HINDSIGHT_FLATBUFFERS_INCLUDE. Only FlatBuffers' headers are used, so nothing is linked.

if(NOT CMAKE_CROSSCOMPILING)
  # Its package is spelt in three ways, by version.
  find_package(FlatBuffers NAMES FlatBuffers flatbuffers Flatbuffers REQUIRED)
  set(HINDSIGHT_FLATC flatbuffers::flatc)
  foreach(library flatbuffers::flatbuffers_shared flatbuffers::flatbuffers)
    if(TARGET ${library})
      get_target_property(HINDSIGHT_FLATBUFFERS_INCLUDE ${library} INTERFACE_INCLUDE_DIRECTORIES)
    endif()
  endforeach()
  return()
endif()

# The headers must be those of the flatc that runs here. They are copied, so that the other system's compiler sees none of
# the headers beside them.
find_program(HINDSIGHT_FLATC flatc NO_CMAKE_FIND_ROOT_PATH REQUIRED)
cmake_path(GET HINDSIGHT_FLATC PARENT_PATH flatc_folder)
find_path(HINDSIGHT_HOST_FLATBUFFERS flatbuffers/flatbuffers.h HINTS ${flatc_folder}/../include NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set(HINDSIGHT_FLATBUFFERS_INCLUDE ${PROJECT_BINARY_DIR}/host-headers)
file(COPY ${HINDSIGHT_HOST_FLATBUFFERS}/flatbuffers DESTINATION ${HINDSIGHT_FLATBUFFERS_INCLUDE})
