package ssa

import "slices"

// debugScopes is what the verifier remembers of a function's debug information.
type debugScopes struct {
	roots     map[*Node]*Node // a scope → its DISubprogram; an inlinedAt → the outermost one
	arguments map[int]*Node   // the variable that describes each parameter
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
	} else {
		v.require(sp.Distinct && isKind(sp.Node("unit"), "DICompileUnit"), "the DISubprogram of a definition must be distinct and name its unit")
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
		}
	}
}

// root follows the named field from n for as long as it leads on, and stops at a DISubprogram.
func (v *verifier) root(n *Node, field string) *Node {
	if v.roots == nil {
		v.roots = map[*Node]*Node{}
	}
	var path []*Node
	for n.Kind != "DISubprogram" && n.Node(field) != nil {
		if root, seen := v.roots[n]; seen {
			v.require(root != nil, "a chain of debug scopes or inlined locations is a cycle")
			n = root
			break
		}
		v.roots[n], path = nil, append(path, n)
		if n = n.Node(field); field == "inlinedAt" {
			v.require(isKind(n, "DILocation"), "inlinedAt must be a DILocation")
			v.subprogramOf(n)
		}
	}
	for _, step := range path {
		v.roots[step] = n
	}
	return n
}

// subprogramOf returns the DISubprogram around a location, a variable or a label.
func (v *verifier) subprogramOf(n *Node) *Node {
	scope := n.Node("scope")
	if scope != nil && scope.Kind != "DILocation" {
		scope = v.root(scope, "scope")
	}
	v.require(isKind(scope, "DISubprogram"), "a chain of debug scopes does not end in a DISubprogram")
	return scope
}

func (v *verifier) location(loc *Node) {
	v.require(isKind(loc, "DILocation"), "a debug location must be a DILocation")
	sp := v.subprogramOf(loc)
	if loc.Node("inlinedAt") != nil {
		sp = v.subprogramOf(v.root(loc, "inlinedAt"))
	}
	own := v.f.Subprogram() // without one, a function may keep the locations of what it has inlined
	v.require(own == nil || sp == own, "a debug location belongs to the DISubprogram of another function")
}

func (v *verifier) record(in *Instr, r *Record) {
	v.require(r.owner == in, "a debug record is on two instructions")
	v.require(in.Op != OpPhi && !in.Op.IsPad(), "a debug record cannot precede a phi or an exception pad")
	v.location(r.Loc)
	if r.Kind == "label" {
		v.require(isKind(r.Variable, "DILabel"), "a debug label must name a DILabel")
	} else {
		v.variable(r)
	}
	v.require(v.subprogramOf(r.Variable) == v.subprogramOf(r.Loc), "a debug record and its variable belong to different DISubprograms")
}

func (v *verifier) variable(r *Record) {
	v.require(isKind(r.Variable, "DILocalVariable") && isKind(r.Expr, "DIExpression"), "a debug record needs a DILocalVariable and a DIExpression")
	locations := len(r.values)
	if r.Kind == "assign" {
		v.require(isKind(r.AssignID, "DIAssignID") && isKind(r.AddressExpr, "DIExpression"), "a debug assignment needs a DIAssignID and a DIExpression")
		locations--
	}
	v.require(locations == 1 || r.ArgList && locations >= 0, "a debug record needs one value, or a DIArgList")
	v.require(!slices.ContainsFunc(r.values, func(value Value) bool { return !v.owns(value) }),
		"a debug record names a value that is erased, or belongs to another function")
	if arg := r.Variable.Int("arg"); arg != 0 && r.Loc.Node("inlinedAt") == nil && v.f.Subprogram() != nil {
		if v.arguments == nil {
			v.arguments = map[int]*Node{}
		}
		if known := v.arguments[arg]; known != nil && known != r.Variable {
			v.failf("two debug variables describe argument %d", arg)
		}
		v.arguments[arg] = r.Variable
	}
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
