# A script, because it runs inside Blender.
configure_file(launch.in ${PROJECT_BINARY_DIR}/bin/bench_blender @ONLY
               FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE WORLD_READ WORLD_EXECUTE)
