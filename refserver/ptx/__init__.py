"""What refserver knows about PTX itself: statements, targets, availability, layouts."""
