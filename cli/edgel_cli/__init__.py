"""The `edgel` command. Its modules import the core late, so that `--help` is quick."""
