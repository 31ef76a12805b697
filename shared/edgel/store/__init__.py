"""The feature store: immutable HDF5 segments, named by a log of commits."""
