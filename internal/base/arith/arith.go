// Package arith has the integer arithmetic that the standard library lacks.
package arith

// GCD returns the greatest common divisor, which is not negative.
func GCD(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}
