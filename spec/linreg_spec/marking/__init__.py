"""From a class's submissions to marks: a thin layer over `checking`."""
