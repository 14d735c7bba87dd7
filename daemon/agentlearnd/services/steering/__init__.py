"""Commands to agents. `issuing`, `delivery` and `lifecycle` are transactions; `service.Control` runs them."""
