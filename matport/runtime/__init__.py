"""What the ports stand on: MATLAB's built-ins, structs, checks, blocks and vMF numerics."""
