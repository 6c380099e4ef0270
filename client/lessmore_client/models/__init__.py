"""Language models, and the providers that serve them."""
