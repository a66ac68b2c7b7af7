// Runs the code of docs/testing.md, which the build copies out of the page block by block.

#include "docs/testing_guide.inc"
