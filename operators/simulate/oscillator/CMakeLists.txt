mane_add_operator(oscillator KERNELS kernel.c)
