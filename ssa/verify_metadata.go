package ssa

import "slices"

// debugScopes is what the verifier remembers of a function's debug information.
type debugScopes struct {
	roots     map[*Node]*Node // a scope → its DISubprogram; an inlinedAt → the outermost one
	arguments map[int]*Node   // the variable that describes each parameter
	links     assignLinks
}

// assignLinks are the two ends of a function's DIAssignIDs.
type assignLinks struct {
	ids    []*Node // of its records
	instrs []*Instr
}

func isKind(n *Node, kind string) bool { return n != nil && n.Kind == kind }

func (v *verifier) subprogram() {
	sp := v.f.Subprogram()
	if sp == nil {
		return
	}
	v.require(isKind(sp, "DISubprogram"), "the !dbg of a function must be a DISubprogram")
	if v.f.IsDeclaration() {
		v.require(!sp.Distinct, "the DISubprogram of a declaration cannot be distinct")
		return
	}
	v.require(sp.Distinct && isKind(sp.Node("unit"), "DICompileUnit"), "the DISubprogram of a definition must be distinct and name its unit")
	if retained := sp.Node("retainedNodes"); retained != nil {
		for _, field := range retained.Fields {
			if n, _ := field.Value.(*Node); isKind(n, "DILocalVariable") || isKind(n, "DILabel") {
				v.require(v.subprogramOf(n) == sp, "the DISubprogram retains a variable or label of another")
			}
		}
	}
}

func (m *Module) verifySubprograms(funcs []*Func) error {
	listed := map[*Node]bool{}
	for _, list := range m.NamedMeta {
		for _, unit := range list.Nodes {
			listed[unit] = listed[unit] || list.Name == "llvm.dbg.cu"
		}
	}
	owners := map[*Node]*Func{}
	for _, f := range funcs {
		sp := f.Subprogram()
		switch {
		case sp == nil || f.IsDeclaration():
		case owners[sp] != nil:
			return funcError(f, nil, "the DISubprogram also belongs to "+f.Spell(owners[sp]))
		case !listed[sp.Node("unit")]:
			return funcError(f, nil, "the DICompileUnit is not listed in !llvm.dbg.cu")
		default:
			owners[sp] = f
		}
	}
	return nil
}

func (v *verifier) metadata(in *Instr) {
	if in.Loc != nil {
		v.location(in.Loc)
	} else if callee := in.CalledFunc(); callee != nil && v.f.Subprogram() != nil {
		sp := callee.Subprogram()
		v.require(sp == nil || !sp.Distinct || v.f.module.Interposable(&callee.Symbol),
			"a call that can be inlined needs a !dbg location in a function with debug information")
	}
	for _, r := range in.debug {
		v.record(in, r)
	}
	for _, a := range in.Meta {
		v.require(a.Node != nil && a.Kind != "dbg", "an attachment needs a node, and a location is not an attachment")
		switch a.Kind {
		case "tbaa":
			v.accessTag(in, a.Node)
		case "llvm.loop":
			v.loopID(a.Node)
		case "DIAssignID":
			v.links.instrs = append(v.links.instrs, in)
		}
	}
}

// root follows a chain of nodes, for as long as next gives one, and returns the last.
func (v *verifier) root(n *Node, next func(*Node) *Node) *Node {
	var path []*Node
	for up := next(n); up != nil; up = next(n) {
		if root, seen := v.roots[n]; seen {
			v.require(root != nil, "a chain of debug scopes or inlined locations is a cycle")
			n = root
			break
		}
		v.roots[n], path, n = nil, append(path, n), up
	}
	for _, step := range path {
		v.roots[step] = n
	}
	return n
}

func enclosingScope(n *Node) *Node {
	if isKind(n, "DILexicalBlock") || isKind(n, "DILexicalBlockFile") {
		return n.Node("scope")
	}
	return nil
}

func (v *verifier) inlinedAt(loc *Node) *Node {
	v.require(isKind(loc, "DILocation"), "a debug location must be a DILocation")
	v.subprogramOf(loc)
	return loc.Node("inlinedAt")
}

// subprogramOf returns the DISubprogram around a location, a variable or a label.
func (v *verifier) subprogramOf(n *Node) *Node {
	scope := v.root(n.Node("scope"), enclosingScope)
	v.require(isKind(scope, "DISubprogram"), "a chain of debug scopes does not end in a DISubprogram")
	return scope
}

func (v *verifier) location(loc *Node) {
	sp := v.subprogramOf(v.root(loc, v.inlinedAt))
	v.require(loc.Get("atomGroup") == nil || v.subprogramOf(loc).Get("keyInstructions") == MDWord("true"),
		"a debug location has an atomGroup, but its DISubprogram has no keyInstructions")
	own := v.f.Subprogram() // without one, a function may keep the locations of what it has inlined
	v.require(own == nil || sp == own, "a debug location belongs to the DISubprogram of another function")
}

func (v *verifier) record(in *Instr, r *Record) {
	v.require(r.owner == in, "a debug record is on two instructions")
	v.require(in.Op != OpPhi && !in.Op.IsPad(), "a debug record cannot precede a phi or an exception pad")
	v.location(r.Loc)
	if r.Kind == LabelRecord {
		v.require(isKind(r.Variable, "DILabel"), "a debug label must name a DILabel")
	} else {
		v.variable(r)
	}
	v.require(v.subprogramOf(r.Variable) == v.subprogramOf(r.Loc), "a debug record and its variable belong to different DISubprograms")
}

func (v *verifier) variable(r *Record) {
	v.require(isKind(r.Variable, "DILocalVariable") && isKind(r.Expr, "DIExpression"), "a debug record needs a DILocalVariable and a DIExpression")
	locations := len(r.values)
	if r.Kind == AssignRecord {
		v.require(isKind(r.AssignID, "DIAssignID") &&
			isKind(r.AddressExpr, "DIExpression"), "a debug assignment needs a DIAssignID and a DIExpression")
		v.links.ids = append(v.links.ids, r.AssignID)
		locations--
	}
	v.require(locations == 1 || r.ArgList && locations >= 0, "a debug record needs one value, or a DIArgList")
	v.require(!slices.ContainsFunc(r.values, func(value Value) bool { return !v.owns(value) }),
		"a debug record names a value that is erased, or belongs to another function")
	v.fragment(r)
	if arg := r.Variable.Int("arg"); arg != 0 && r.Loc.Node("inlinedAt") == nil && v.f.Subprogram() != nil {
		if known := v.arguments[arg]; known != nil && known != r.Variable {
			v.failf("two debug variables describe argument %d", arg)
		}
		v.arguments[arg] = r.Variable
	}
}

// fragment checks that the bits that a record describes are a proper part of its variable.
func (v *verifier) fragment(r *Record) {
	n := len(r.Expr.Fields)
	if n < 3 || r.Expr.At(n-3) != MDWord("DW_OP_LLVM_fragment") {
		return
	}
	const maxTypedefs = 64 // the chain may be a cycle
	t := r.Variable.Node("type")
	for i := 0; i < maxTypedefs && isKind(t, "DIDerivedType") && t.Int("size") == 0; i++ {
		t = t.Node("baseType")
	}
	offset, size, whole := wordInt(r.Expr.At(n-2)), wordInt(r.Expr.At(n-1)), t.Int("size")
	artificial := r.Variable.Get("flags") != nil // LLVM exempts the members of anonymous unions
	v.require(whole == 0 || artificial || size < whole && offset+size <= whole, "a debug fragment must be a proper part of its variable")
}

// verifyAssignments checks that no debug record is linked to an instruction of another function.
func verifyAssignments(funcs []*Func, links []assignLinks) error {
	owners := map[*Node]*Func{}
	for i, f := range funcs {
		for _, id := range links[i].ids {
			owners[id] = f
		}
	}
	for i, f := range funcs {
		for _, in := range links[i].instrs {
			if owner := owners[in.Meta.Get("DIAssignID")]; owner != nil && owner != f {
				return funcError(f, in, "the DIAssignID is also in a debug record of "+f.Spell(owner))
			}
		}
	}
	return nil
}

func (v *verifier) accessTag(in *Instr, tag *Node) {
	v.require(in.Op.MayRead() || in.Op.MayWrite(), "only an access to memory can have a TBAA tag")
	if _, scalar := tag.At(0).(MDString); scalar { // the old form, a type as its own tag
		return
	}
	_, hasBase := tag.At(0).(*Node)
	_, hasAccess := tag.At(1).(*Node)
	offset, _ := tag.At(2).(MDValue)
	_, hasOffset := offset.Value.(Int)
	v.require(tag.Kind == "" && hasBase && hasAccess && hasOffset, "a TBAA tag must be a base type, an access type and an offset")
}

func (v *verifier) loopID(id *Node) {
	v.require(id.Kind == "" && id.At(0) == Metadata(id), "a loop ID must be a tuple that starts with itself")
	for _, field := range id.Fields[1:] {
		if n, _ := field.Value.(*Node); isKind(n, "DILocation") {
			v.location(n)
		}
	}
}
