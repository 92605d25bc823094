"""Files in, arrays and tables out."""
