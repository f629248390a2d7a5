"""The dataset's labels and subject: the presets, the arithmetic of poles, and `configure`."""
