package isl

// A Set is a union of sets of integer tuples, such as "[n] -> { S[i] : 0 <= i < n }".
type Set struct{ object }

// A Map is a union of relations between tuples, such as "{ S[i] -> A[i + 1] }".
type Map struct{ object }

// Set parses a set.
func (c *Ctx) Set(text string) Set { return Set{c.parse("union_set", text)} }

// Map parses a map.
func (c *Ctx) Map(text string) Map { return Map{c.parse("union_map", text)} }

// Coalesce returns the same set in as few pieces as isl can find.
func (s Set) Coalesce() Set { return Set{s.same("coalesce")} }

// Intersect returns the points that are in both sets.
func (s Set) Intersect(other Set) Set { return Set{s.same("intersect", other.object)} }

// Coalesce returns the same map in as few pieces as isl can find.
func (m Map) Coalesce() Map { return Map{m.same("coalesce")} }

// Union returns the pairs that are in either map.
func (m Map) Union(other Map) Map { return Map{m.same("union", other.object)} }

// Intersect returns the pairs that are in both maps.
func (m Map) Intersect(other Map) Map { return Map{m.same("intersect", other.object)} }

// From returns the pairs that start in a set.
func (m Map) From(domain Set) Map { return Map{m.same("intersect_domain", domain.object)} }

// To returns the pairs that end in a set.
func (m Map) To(target Set) Map { return Map{m.same("intersect_range", target.object)} }

// Range returns the points at which the pairs end.
func (m Map) Range() Set { return Set{m.derive("union_set", "range")} }

// IsEmpty reports whether the map has no pair, for any parameters.
func (m Map) IsEmpty() bool { return m.holds("is_empty") }

// IsSubset reports whether all of the map's pairs are other's too.
func (m Map) IsSubset(other Map) bool { return m.holds("is_subset", other.ptr) }

// The kinds of isl_dim_type.
const (
	dimParam = 1
	dimIn    = 2
	dimOut   = 3
	dimDiv   = 4
)

// A Part is the pairs of a map that lead from tuples of one name to tuples of another.
type Part struct {
	From, To string
	Map      Map
}

// Parts splits a map by the names of its tuples.
func (m Map) Parts() []Part {
	var parts []Part
	for _, piece := range m.get("map_list", "get_map_list").elements("map") {
		whole := m.ctx.make("union_map", "union_map_from_map", piece.take())
		parts = append(parts, Part{piece.name("get_tuple_name", dimIn), piece.name("get_tuple_name", dimOut), Map{whole}})
	}
	return parts
}

// Pieces counts the convex parts of a map.
func (m Map) Pieces() int {
	count := 0
	for _, piece := range m.get("map_list", "get_map_list").elements("map") {
		count += piece.number("n_basic_map")
	}
	return count
}

// A Model is statements and their accesses, in isl's notation. A scop.Model converts to it.
type Model struct{ Domain, Order, Reads, Writes, SureWrites string }

// Dependences returns the instances, and the pairs of them that must keep their order: from each
// access to the next ones to the same element, where one of the two writes it. The rest follow.
func (c *Ctx) Dependences(m Model) (Set, Map) {
	domain := c.Set(m.Domain).Coalesce()
	relation := func(text string) Map { return c.Map(text).From(domain) }
	order, reads, writes, sure := relation(m.Order), relation(m.Reads), relation(m.Writes), relation(m.SureWrites)
	flow := Flow(reads, sure, writes, order)
	reuse := Flow(writes, sure, reads.Union(writes), order)
	return domain, flow.Union(reuse).Coalesce()
}

// Flow relates each instance in sinks to the earlier ones, by order, whose access to the same element
// it may follow: those in may, back to and including the last one in must.
func Flow(sinks, must, may, order Map) Map {
	c := sinks.ctx
	info := c.make("union_access_info", "union_access_info_from_sink", sinks.take())
	info = info.same("set_must_source", must.object).same("set_may_source", may.object).same("set_schedule_map", order.object)
	return Map{info.derive("union_flow", "compute_flow").get("union_map", "get_may_dependence")}
}
