"""The typed records that cross a boundary: between interfaces, processes or releases."""
