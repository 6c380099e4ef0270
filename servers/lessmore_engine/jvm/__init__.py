"""Starting JVMs and communicating with them."""
