"""Key handlers. `keys.KEY_BINDINGS` names each function; its module is imported on first use."""
