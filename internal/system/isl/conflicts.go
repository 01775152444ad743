package isl

// Conflicts is Dependences with all the pairs that must keep their order, and not just the nearest. They are far quicker to find,
// but of little use to the scheduler.
func (c *Ctx) Conflicts(m Model) (Set, Map) {
	domain := c.Set(m.Domain).Coalesce()
	relation := func(text string) Map { return c.Map(text).From(domain) }
	writes, order := relation(m.Writes), c.Map(m.Order)
	pairs := Map{writes.same("apply_range", relation(m.Reads).Union(writes).same("reverse"))}
	pairs = pairs.Union(Map{pairs.same("reverse")})
	return domain, pairs.Intersect(Map{order.same("lex_lt_union_map", order.object)}).Coalesce()
}
