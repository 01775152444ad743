// Follows a particle from the edge of the field, and returns how far out it gets.
double farthest(double speed, int steps);
