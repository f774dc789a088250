"""Trees that take one row at a time: ID4, ID5R and ITI."""
