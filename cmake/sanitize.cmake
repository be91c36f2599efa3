# The sanitize preset's flags. The first finding ends the program.

add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -gline-tables-only)
# This check needs type information, which device code is built without.
add_compile_options(-fno-sanitize=vptr)
# Moving stack frames to the heap, to catch a use after return, makes the tests a third slower.
add_compile_options(-fsanitize-address-use-after-return=never)
add_link_options(-fsanitize=address,undefined)
# The library's own assertions catch an index past a span that lies inside a larger block.
add_compile_definitions(_GLIBCXX_ASSERTIONS)
