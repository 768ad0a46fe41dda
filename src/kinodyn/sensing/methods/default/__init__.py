"""Our own method: an LSTM for the feet, and a small network that corrects the share of least effort."""
