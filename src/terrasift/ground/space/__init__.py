"""The space in which terrain is compared: scaling, factors, neighbours and distances."""
