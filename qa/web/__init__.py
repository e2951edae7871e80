"""The pages, a package for each screen. Views read, call a service and render."""
