package ssa

// Atomic is what a fence or an atomic access has besides its operands.
type Atomic struct {
	Ordering Ordering
	Failure  Ordering // that of a cmpxchg whose comparison fails
	Update   Update   // what an atomicrmw does
	Scope    string   // the syncscope with its quotes, or empty for the whole system
}

// An Ordering says how an atomic operation orders the accesses around it.
type Ordering string

// The orderings.
const (
	Unordered Ordering = "unordered"
	Monotonic Ordering = "monotonic"
	Acquire   Ordering = "acquire"
	Release   Ordering = "release"
	AcqRel    Ordering = "acq_rel"
	SeqCst    Ordering = "seq_cst"
)

// IsValid reports whether o is one of the orderings.
func (o Ordering) IsValid() bool { return o == Unordered || o == Monotonic || o.orders() }

func (o Ordering) orders() bool { return o == Acquire || o == Release || o == AcqRel || o == SeqCst }

// Orders reports whether the operation is more than relaxed. a may be nil.
func (a *Atomic) Orders() bool { return a != nil && (a.Ordering.orders() || a.Failure.orders()) }

// An Update is the operation of an atomicrmw.
type Update string

// The updates that passes make. The reader keeps any other too, since LLVM goes on adding some.
const (
	AtomicAdd  Update = "add"
	AtomicSub  Update = "sub"
	AtomicAnd  Update = "and"
	AtomicOr   Update = "or"
	AtomicXor  Update = "xor"
	AtomicMax  Update = "max"
	AtomicMin  Update = "min"
	AtomicUMax Update = "umax"
	AtomicUMin Update = "umin"
	AtomicXchg Update = "xchg"
	AtomicFAdd Update = "fadd"
	AtomicFSub Update = "fsub"
)

// AtomicRMW adds a relaxed update of what lies at an address, which is aligned to its size.
func (b *Builder) AtomicRMW(update Update, address, v Value) *Instr {
	in := b.Emit(OpAtomicRMW, v.Type(), address, v)
	in.Atomic, in.Align = &Atomic{Ordering: Monotonic, Update: update}, b.Func().module.Layout.StoreSize(v.Type())
	return in
}
