"""What lives in the home folder: references, generations and the catalogue."""
