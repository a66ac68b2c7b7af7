if(HINDSIGHT_TOOLS)
  add_subdirectory(game)
endif()
