"""A library of takes from any skeletons: what is known of each, and each on one common body."""
