mane_add_operator(gather KERNELS kernel.c)
