mane_add_operator(brushes LIBRARIES mane_hand_file)
target_include_directories(op_brushes PRIVATE .)
