"""Results and executed notebooks become HTML, PDF and Word. Computes no statistic."""
