"""Where jobs run: the protocol, and its implementation for one machine."""
