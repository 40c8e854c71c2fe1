# A script, because it poses its character with NumPy.
configure_file(launch.in ${PROJECT_BINARY_DIR}/bin/bench_soft_collider @ONLY
               FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE WORLD_READ WORLD_EXECUTE)
