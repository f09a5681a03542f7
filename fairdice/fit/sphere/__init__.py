"""Moving and sizing a sphere's flats until they come up equally often under all conditions."""
