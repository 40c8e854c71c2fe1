mane_add_operator(expression KERNELS kernel.c LIBRARIES mane_expression)
