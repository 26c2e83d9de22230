"""Two trees in; file kinds, changed statements and test changes out."""
