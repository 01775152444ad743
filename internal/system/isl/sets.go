package isl

import (
	"errors"
	"fmt"
	"math"
	"strings"
)

// A Set is a union of sets of integer tuples, such as "[n] -> { S[i] : 0 <= i < n }".
type Set struct{ object }

// A Map is a union of relations between tuples, such as "{ S[i] -> A[i + 1] }".
type Map struct{ object }

// Set parses a set.
func (c *Ctx) Set(text string) Set { return Set{c.parse("union_set", text)} }

// Map parses a map.
func (c *Ctx) Map(text string) Map { return Map{c.parse("union_map", text)} }

// Coalesce returns the same set in as few pieces as isl can find.
func (s Set) Coalesce() Set { return Set{s.coalesced()} }

// Intersect returns the points that are in both sets.
func (s Set) Intersect(other Set) Set { return Set{s.same("intersect", other.object)} }

// Coalesce returns the same map in as few pieces as isl can find.
func (m Map) Coalesce() Map { return Map{m.coalesced()} }

// coalesced returns o itself if isl stumbles, as 0.27 does in reducing the coefficients of some integer divisions.
func (o object) coalesced() object {
	if o.ctx.err != nil {
		return o
	}
	fewer := o.same("coalesce")
	if o.ctx.err == nil || errors.Is(o.ctx.err, ErrBudget) {
		return fewer
	}
	call("ctx_reset_error", o.ctx.ptr)
	o.ctx.err = nil
	return o
}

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

func (m Map) pieces() (list []object) {
	for _, part := range m.get("map_list", "get_map_list").elements("map") {
		list = append(list, part.get("basic_map_list", "get_basic_map_list").elements("basic_map")...)
	}
	return list
}

// Pieces counts the convex parts of a map, and the constraints of the one that has the most.
func (m Map) Pieces() (count, constraints int) {
	for _, piece := range m.pieces() {
		count, constraints = count+1, max(constraints, piece.number("n_constraint"))
	}
	return count, constraints
}

// Uniform returns m without the bounds of its loops if it moves points only by short distances, as a stencil does, and
// else m. The scheduler's linear programs have a row for each corner of a piece, and the bounds multiply those.
func (m Map) Uniform() Map {
	c := m.ctx
	all := c.Map("{ }")
	for _, piece := range m.pieces() {
		moves, ok := shortMoves(c.make("map", "map_from_basic_map", piece.take()))
		if !ok {
			return m
		}
		all = all.Union(Map{c.make("union_map", "union_map_from_map", moves.take())})
	}
	return all.Coalesce()
}

// shortMoves returns the map that moves any point as a piece moves some, if all those moves are short.
func shortMoves(piece object) (moves object, ok bool) {
	const short = 4
	c, dims := piece.ctx, piece.number("dim", dimIn)
	if dims == 0 || dims != piece.number("dim", dimOut) {
		return piece, false
	}
	moves, tuples := piece, []uintptr{dimIn, dimOut}
	for _, tuple := range tuples {
		moves = c.make("map", "map_reset_tuple_id", moves.take(), tuple)
	}
	distances := moves.derive("set", "deltas").same("project_out_all_params")
	near := c.parse("set", "{ ["+strings.Repeat(fmt.Sprintf(", %d:%d", -short, short), dims)[1:]+"] }")
	if !distances.holds("is_subset", near.ptr) {
		return piece, false
	}
	// isl 0.22 has no isl_set_translation.
	pairs := c.make("map", "map_universe", distances.get("space", "get_space").same("map_from_set").take())
	moves = pairs.same("deltas_map").same("intersect_range", distances).derive("set", "domain").derive("map", "unwrap")
	for _, tuple := range tuples {
		moves = c.make("map", "map_set_tuple_id", moves.take(), tuple, piece.get("id", "get_tuple_id", tuple).take())
	}
	return moves, true
}

// A Model is statements and their accesses, in isl's notation. A scop.Model converts to it.
type Model struct{ Domain, Order, Reads, Writes, SureWrites string }

// Dependences returns the instances, and the pairs of them that must keep their order: from each
// access to the next ones to the same element, where one of the two writes it. The rest follow.
// It may take as many operations as the context was last allowed, and then starts that budget anew.
func (c *Ctx) Dependences(m Model) (Set, Map) {
	text, err := knownDependences.ask(m, c.budget, func(own *Ctx) [2]string {
		domain, pairs := own.dependences(m)
		return [2]string{domain.String(), pairs.String()}
	})
	c.failWith(err)
	defer c.Allow(c.budget)
	c.Allow(math.MaxInt) // to read the answer takes less time than to find it, but may count more
	return c.Set(text[0]), c.Map(text[1])
}

var knownDependences memo[Model, [2]string]

func (c *Ctx) dependences(m Model) (Set, Map) {
	domain := c.Set(m.Domain).Coalesce()
	relation := func(text string) Map { return c.Map(text).From(domain) }
	order, reads, writes, sure := relation(m.Order), relation(m.Reads).Coalesce(), relation(m.Writes), relation(m.SureWrites)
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
