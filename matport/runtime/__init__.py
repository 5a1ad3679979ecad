"""What every port relies on: its structs, argument checks, errors and the `literal` switch."""
