"""What labels mean: pauses, stress marks, and the features of four phonetic alphabets."""
