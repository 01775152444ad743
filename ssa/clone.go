package ssa

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
)

// A Cloner copies code, within a function or into another. Values and blocks that it has neither
// copied nor been told about stand for themselves.
type Cloner struct {
	Values map[Value]Value
	Blocks map[*Block]*Block
	// Node, if set, maps each location, debug variable and attachment.
	Node func(*Node) *Node
}

// NewCloner returns a cloner that maps nothing yet.
func NewCloner() *Cloner {
	return &Cloner{Values: map[Value]Value{}, Blocks: map[*Block]*Block{}}
}

// Value returns what stands for v in the copy.
func (c *Cloner) Value(v Value) Value {
	if mapped, ok := c.Values[v]; ok {
		return mapped
	}
	return v
}

// Block returns what stands for b in the copy.
func (c *Cloner) Block(b *Block) *Block {
	if mapped, ok := c.Blocks[b]; ok {
		return mapped
	}
	return b
}

func (c *Cloner) node(n *Node) *Node {
	if n == nil || c.Node == nil {
		return n
	}
	return c.Node(n)
}

// CloneInstr returns a copy of in for dst, in no block and without records. Its operands and
// targets must be mapped already.
func (c *Cloner) CloneInstr(in *Instr, dst *Func) *Instr {
	out := c.shell(in, dst)
	c.connect(in, out)
	return out
}

// shell copies all but the operands and targets.
func (c *Cloner) shell(in *Instr, dst *Func) *Instr {
	out := dst.NewInstr(in.Op, in.typ)
	out.Name, out.Flags, out.Pred, out.Align = in.Name, in.Flags, in.Pred, in.Align
	out.ElemType, out.Indices, out.Template = in.ElemType, in.Indices, in.Template
	out.Loc, out.Meta = c.node(in.Loc), in.Meta
	if in.Call != nil {
		out.Call = new(*in.Call)
	}
	if in.Atomic != nil {
		out.Atomic = new(*in.Atomic)
	}
	if c.Node != nil {
		out.Meta = slices.Clone(in.Meta)
		for i, a := range out.Meta {
			out.Meta[i].Node = c.Node(a.Node)
		}
	}
	c.Values[in] = out
	return out
}

func (c *Cloner) connect(in, out *Instr) {
	out.args, out.slots = make([]Value, len(in.args)), make([]int32, len(in.args))
	for i, v := range in.args {
		out.link(i, c.Value(v))
	}
	out.blocks = seq.Map(in.blocks, c.Block)
}

// CloneBlocks copies blocks into dst, after the block after (nil: at the start), and returns the
// copies in the same order. An instruction that Values maps already is left out. The phis of blocks
// outside the copy that it branches to, and the copied phis' operands for edges from outside, are
// left to the caller.
func (c *Cloner) CloneBlocks(blocks []*Block, dst *Func, after *Block) []*Block {
	copies := make([]*Block, len(blocks))
	for i, b := range blocks {
		after = dst.NewBlockAfter(after, b.Name)
		copies[i], c.Blocks[b] = after, after
	}
	var pairs [][2]*Instr
	for in := range InstrsOf(blocks) {
		if _, mapped := c.Values[in]; !mapped {
			pairs = append(pairs, [2]*Instr{in, c.shell(in, dst)})
		}
	}
	for _, pair := range pairs {
		in, out := pair[0], pair[1]
		c.connect(in, out)
		c.Blocks[in.block].Append(out)
		for _, r := range in.debug {
			out.AddRecord(c.record(r))
		}
	}
	return copies
}

func (c *Cloner) record(r *Record) *Record {
	out := *r
	out.Variable, out.Loc, out.AssignID = c.node(r.Variable), c.node(r.Loc), c.node(r.AssignID)
	out.SetValues(seq.Map(r.values, c.Value)...)
	return &out
}

// A Snapshot is a copy of a function's body, from which the function can be restored.
type Snapshot struct{ of, saved *Func }

// Snapshot saves the body and attributes of a function that has no pinned blocks.
func (f *Func) Snapshot() *Snapshot {
	saved := f.module.NewFunc(f.Name, f.Sig)
	saved.Attrs, saved.Personality = f.Attrs, f.Personality
	NewCloner().CloneBody(f, saved)
	return &Snapshot{f, saved}
}

// Restore puts the saved body back, and so uses the snapshot up.
func (s *Snapshot) Restore() {
	f, saved := s.of, s.saved
	f.Attrs, f.Personality, f.Params = saved.Attrs, saved.Personality, saved.Params
	f.first, f.last, f.numBlocks, f.numInstrs = saved.first, saved.last, saved.numBlocks, saved.numInstrs
	for _, p := range f.Params {
		p.fn = f
	}
	for b := range f.Blocks() {
		b.fn = f
	}
	f.changedCFG()
}

// CloneBody copies the parameters' names and attributes, and the blocks, of one function to another.
func (c *Cloner) CloneBody(from, to *Func) {
	for i, p := range from.Params {
		to.Params[i].Name, to.Params[i].Attrs, c.Values[p] = p.Name, p.Attrs, to.Params[i]
	}
	c.CloneBlocks(slices.Collect(from.Blocks()), to, nil)
}
