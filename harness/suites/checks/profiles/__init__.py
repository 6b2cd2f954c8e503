"""Device profiles: the built-in ones, the files that users bring, and the form in which the layer reads them."""
