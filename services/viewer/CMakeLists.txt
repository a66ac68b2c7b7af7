find_package(ZLIB REQUIRED)
find_program(HINDSIGHT_NODE node)
find_program(HINDSIGHT_NPM npm)
if(NOT HINDSIGHT_NODE OR NOT HINDSIGHT_NPM)
  message(FATAL_ERROR "The debugger's page needs node and npm. Install them, or pass -DHINDSIGHT_VIEWER=OFF.")
endif()

set(page ${CMAKE_CURRENT_SOURCE_DIR}/page)
add_custom_command(OUTPUT ${page}/node_modules/.package-lock.json
  COMMAND ${HINDSIGHT_NPM} ci --ignore-scripts --no-audit --no-fund --loglevel=error
  DEPENDS ${page}/package-lock.json WORKING_DIRECTORY ${page})
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS ${page}/src/*)
add_custom_command(OUTPUT ${HINDSIGHT_GENERATED}/viewer/page.inc
  COMMAND ${HINDSIGHT_NODE} build.js ${HINDSIGHT_GENERATED}/viewer/page.inc
  DEPENDS ${page}/node_modules/.package-lock.json ${page}/build.js ${page_sources} WORKING_DIRECTORY ${page})

hindsight_library(viewer
  SOURCES bug_list.cpp catalog.cpp checked_match.cpp digest_document.cpp event_documents.cpp finding_documents.cpp
    listed_match.cpp matches_document.cpp open_match.cpp outline_document.cpp page.cpp routes.cpp search_document.cpp
    server.cpp standalone.cpp state_document.cpp tick_values.cpp
    ${HINDSIGHT_GENERATED}/viewer/page.inc
  PUBLIC hindsight::input hindsight::replay hindsight::storage
  PRIVATE hindsight::listener httplib::httplib ZLIB::ZLIB)
hindsight_optimise_lightly(hindsight_viewer)
# So that a change to the page recompiles nothing else.
set_source_files_properties(page.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
