"""The pages: layout and thin callbacks. `shell` lists them."""
