package isl

import (
	"errors"
	"math"
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
)

// A Schedule is a tree that orders the instances of Statements: first by the rows of Band, then by
// Children, each of which has some of the statements. It has one child if it has a band.
type Schedule struct {
	Statements []string
	Band       []Row
	Permutable bool // no dependence that is left runs backwards in any row
	Children   []*Schedule
}

// A Row gives each statement's instances a time.
type Row map[string]Affine

// An Affine is Const plus multiples of a statement's coordinates and of named parameters.
type Affine struct {
	Coefs  []int64
	Params map[string]int64
	Const  int64
}

var errNotAffine = errors.New("isl: the schedule is not affine")

// Schedule finds an order of domain that respects dependences, keeps the instances that they relate
// close, and has loops that carry none.
func (c *Ctx) Schedule(domain Set, dependences Map) *Schedule {
	constraints := c.make("schedule_constraints", "schedule_constraints_on_domain", domain.take())
	for _, role := range []string{"set_validity", "set_coincidence", "set_proximity"} {
		constraints = constraints.same(role, dependences.object)
	}
	return readSchedule(constraints.derive("schedule", "compute_schedule").get("schedule_node", "get_root"))
}

func readSchedule(node object) *Schedule {
	s := &Schedule{Statements: statementsIn(node.get("union_set", "get_universe_domain"))}
	for i := range node.number("n_children") {
		s.Children = append(s.Children, readSchedule(node.get("schedule_node", "get_child", uintptr(i))))
	}
	if node.ctx.err == nil && node.number("get_type") == bandNode {
		s.Permutable = node.holds("band_get_permutable")
		rows := node.get("multi_union_pw_aff", "band_get_partial_schedule")
		for i := range rows.number("size") {
			s.Band = append(s.Band, readRow(rows.get("union_pw_aff", "get_at", uintptr(i))))
		}
	} else if len(s.Children) == 1 { // a domain or a filter says nothing that its child does not
		return s.Children[0]
	}
	return s
}

// statementsIn lists the names of the tuples in a union of sets, sorted.
func statementsIn(union object) []string {
	names := seq.Map(union.get("set_list", "get_set_list").elements("set"), func(set object) string { return set.name("get_tuple_name") })
	slices.Sort(names)
	return names
}

func readRow(row object) Row {
	times := Row{}
	for _, piecewise := range row.get("pw_aff_list", "get_pw_aff_list").elements("pw_aff") {
		if !piecewise.holds("isa_aff") {
			row.ctx.failWith(errNotAffine)
		}
		aff := piecewise.derive("aff", "as_aff")
		if aff.number("dim", dimDiv) > 0 {
			row.ctx.failWith(errNotAffine)
		}
		a := Affine{Const: aff.get("val", "get_constant_val").integer(), Params: map[string]int64{}}
		for i := range uintptr(aff.number("dim", dimIn)) {
			a.Coefs = append(a.Coefs, aff.get("val", "get_coefficient_val", dimIn, i).integer())
		}
		for i := range uintptr(aff.number("dim", dimParam)) {
			if n := aff.get("val", "get_coefficient_val", dimParam, i).integer(); n != 0 {
				a.Params[aff.name("get_dim_name", dimParam, i)] = n
			}
		}
		times[piecewise.get("id", "get_tuple_id", dimIn).name("get_name")] = a
	}
	return times
}

// integer reads an isl_val. It fails on one so large that arithmetic with it could overflow.
func (o object) integer() int64 {
	if !o.holds("is_int") {
		o.ctx.failWith(errNotAffine)
		return 0
	}
	const limit = math.MaxInt64 >> 16
	if callInt("val_cmp_si", o.ptr, limit) > 0 || o.ctx.err == nil && callInt("val_cmp_si", o.same("neg").ptr, limit) > 0 {
		o.ctx.failWith(errors.New("isl: a number is too large"))
		return 0
	}
	return int64(call("val_get_num_si", o.ptr))
}
