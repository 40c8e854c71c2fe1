mane_add_operator(clumping KERNELS kernel.c)
