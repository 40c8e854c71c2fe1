mane_add_operator(grow KERNELS kernel.c)
