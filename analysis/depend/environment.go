package depend

// UsualEnvironment is the check that nobody can tell what vector lanes compute in vain, or how a sign is rounded.
type UsualEnvironment struct{}

// Condition implements Check.
func (UsualEnvironment) Condition() string {
	return "it rounds to nearest, and the program neither reads nor traps floating-point exceptions"
}

// Require implements Check.
func (UsualEnvironment) Require(g Guard) { g.Ask("weft_rt_may_sum", nil) }
