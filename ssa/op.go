package ssa

// Op is an opcode.
type Op uint8

// The opcodes, with their operands where those are not obvious.
const (
	// OpUnknown is an instruction that weft has never heard of. It may do anything but branch.
	OpUnknown Op = iota

	OpRet
	OpBr
	OpCondBr // condition; targets: then, else
	OpSwitch // value, case constants; targets: default, cases
	OpIndirectBr
	OpInvoke // as OpCall; targets: normal, unwind
	OpCallBr
	OpResume
	OpCatchSwitch
	OpCatchRet
	OpCleanupRet
	OpUnreachable
	OpDetach   // sync region; targets: task, continuation, optionally unwind
	OpReattach // sync region; target: continuation
	OpSync     // sync region; target: next

	OpAdd
	OpSub
	OpMul
	OpUDiv
	OpSDiv
	OpURem
	OpSRem
	OpShl
	OpLShr
	OpAShr
	OpAnd
	OpOr
	OpXor
	OpFAdd
	OpFSub
	OpFMul
	OpFDiv
	OpFRem
	OpFNeg

	OpTrunc
	OpZExt
	OpSExt
	OpFPTrunc
	OpFPExt
	OpFPToUI
	OpFPToSI
	OpUIToFP
	OpSIToFP
	OpPtrToInt
	OpPtrToAddr
	OpIntToPtr
	OpBitCast
	OpAddrSpaceCast

	OpAlloca // optionally a count
	OpLoad   // address
	OpStore  // value, address
	OpGEP    // base, indices
	OpFence
	OpCmpXchg   // address, expected, new
	OpAtomicRMW // address, value

	OpICmp
	OpFCmp
	OpPhi
	OpSelect
	OpFreeze
	OpCall // arguments, bundle operands, callee
	OpExtractElement
	OpInsertElement
	OpShuffleVector
	OpExtractValue
	OpInsertValue
	OpVAArg
	OpLandingPad // clauses: a pointer for each catch, an array for each filter
	OpCatchPad
	OpCleanupPad

	numOps
)

// Form is the syntax that a family of opcodes shares.
type Form uint8

// The forms.
const (
	FormTemplate Form = iota // text with holes
	FormOperands             // op [flags] type a, type b, ... [, indices]
	FormBinary               // op [flags] [predicate] type a, b
	FormCast                 // op [flags] type a to type
	FormForkJoin             // op within region, label ...
	FormSpecial              // a syntax of its own
)

type traits uint8

const (
	terminates traits = 1 << iota
	reads
	writes
	commutes
	mayTrap // undefined behaviour for some operands
	pinned  // tied to its place, whatever it does to memory
	pad     // starts a block that exceptions lead to
)

var ops = [numOps]struct {
	name   string
	form   Form
	traits traits
}{
	OpUnknown: {"", FormTemplate, reads | writes | pinned},

	OpRet:         {"ret", FormSpecial, terminates},
	OpBr:          {"br", FormSpecial, terminates},
	OpCondBr:      {"br", FormSpecial, terminates},
	OpSwitch:      {"switch", FormSpecial, terminates},
	OpIndirectBr:  {"indirectbr", FormTemplate, terminates},
	OpInvoke:      {"invoke", FormSpecial, terminates | reads | writes},
	OpCallBr:      {"callbr", FormSpecial, terminates | reads | writes},
	OpResume:      {"resume", FormOperands, terminates},
	OpCatchSwitch: {"catchswitch", FormTemplate, terminates | pad},
	OpCatchRet:    {"catchret", FormTemplate, terminates | reads | writes},
	OpCleanupRet:  {"cleanupret", FormTemplate, terminates | reads | writes},
	OpUnreachable: {"unreachable", FormOperands, terminates},
	OpDetach:      {"detach", FormForkJoin, terminates | reads | writes},
	OpReattach:    {"reattach", FormForkJoin, terminates},
	OpSync:        {"sync", FormForkJoin, terminates | reads | writes},

	OpAdd:  {"add", FormBinary, commutes},
	OpSub:  {"sub", FormBinary, 0},
	OpMul:  {"mul", FormBinary, commutes},
	OpUDiv: {"udiv", FormBinary, mayTrap},
	OpSDiv: {"sdiv", FormBinary, mayTrap},
	OpURem: {"urem", FormBinary, mayTrap},
	OpSRem: {"srem", FormBinary, mayTrap},
	OpShl:  {"shl", FormBinary, 0},
	OpLShr: {"lshr", FormBinary, 0},
	OpAShr: {"ashr", FormBinary, 0},
	OpAnd:  {"and", FormBinary, commutes},
	OpOr:   {"or", FormBinary, commutes},
	OpXor:  {"xor", FormBinary, commutes},
	OpFAdd: {"fadd", FormBinary, commutes},
	OpFSub: {"fsub", FormBinary, 0},
	OpFMul: {"fmul", FormBinary, commutes},
	OpFDiv: {"fdiv", FormBinary, 0},
	OpFRem: {"frem", FormBinary, 0},
	OpFNeg: {"fneg", FormOperands, 0},

	OpTrunc:         {"trunc", FormCast, 0},
	OpZExt:          {"zext", FormCast, 0},
	OpSExt:          {"sext", FormCast, 0},
	OpFPTrunc:       {"fptrunc", FormCast, 0},
	OpFPExt:         {"fpext", FormCast, 0},
	OpFPToUI:        {"fptoui", FormCast, 0},
	OpFPToSI:        {"fptosi", FormCast, 0},
	OpUIToFP:        {"uitofp", FormCast, 0},
	OpSIToFP:        {"sitofp", FormCast, 0},
	OpPtrToInt:      {"ptrtoint", FormCast, 0},
	OpPtrToAddr:     {"ptrtoaddr", FormCast, 0},
	OpIntToPtr:      {"inttoptr", FormCast, 0},
	OpBitCast:       {"bitcast", FormCast, 0},
	OpAddrSpaceCast: {"addrspacecast", FormCast, 0},

	OpAlloca:    {"alloca", FormSpecial, pinned},
	OpLoad:      {"load", FormSpecial, reads},
	OpStore:     {"store", FormSpecial, writes},
	OpGEP:       {"getelementptr", FormSpecial, 0},
	OpFence:     {"fence", FormSpecial, reads | writes},
	OpCmpXchg:   {"cmpxchg", FormSpecial, reads | writes},
	OpAtomicRMW: {"atomicrmw", FormSpecial, reads | writes},

	OpICmp:           {"icmp", FormBinary, 0},
	OpFCmp:           {"fcmp", FormBinary, 0},
	OpPhi:            {"phi", FormSpecial, pinned},
	OpSelect:         {"select", FormOperands, 0},
	OpFreeze:         {"freeze", FormOperands, 0},
	OpCall:           {"call", FormSpecial, reads | writes},
	OpExtractElement: {"extractelement", FormOperands, 0},
	OpInsertElement:  {"insertelement", FormOperands, 0},
	OpShuffleVector:  {"shufflevector", FormOperands, 0},
	OpExtractValue:   {"extractvalue", FormOperands, 0},
	OpInsertValue:    {"insertvalue", FormOperands, 0},
	OpVAArg:          {"va_arg", FormTemplate, reads | writes},
	OpLandingPad:     {"landingpad", FormSpecial, pinned | pad},
	OpCatchPad:       {"catchpad", FormTemplate, reads | writes | pinned | pad},
	OpCleanupPad:     {"cleanuppad", FormTemplate, pinned | pad},
}

var opsByName = func() map[string]Op {
	byName := map[string]Op{}
	for op := numOps - 1; op > OpUnknown; op-- {
		byName[ops[op].name] = op
	}
	return byName
}()

// OpNamed returns the opcode with that spelling (OpBr for "br"), or OpUnknown.
func OpNamed(name string) Op { return opsByName[name] }

func (op Op) String() string    { return ops[op].name }
func (op Op) has(t traits) bool { return ops[op].traits&t != 0 }

// Form returns the opcode's syntax.
func (op Op) Form() Form { return ops[op].form }

// IsTerminator reports whether the opcode ends a block.
func (op Op) IsTerminator() bool { return op.has(terminates) }

// IsPad reports whether the opcode starts a block that exceptions lead to.
func (op Op) IsPad() bool { return op.has(pad) }

// Commutes reports whether the two operands may trade places.
func (op Op) Commutes() bool { return op.has(commutes) }

// MayRead reports whether an instruction with this opcode can read memory.
func (op Op) MayRead() bool { return op.has(reads) }

// MayWrite reports whether an instruction with this opcode can write memory.
func (op Op) MayWrite() bool { return op.has(writes) }

// IsPure reports whether the result depends on the operands alone, and nothing else happens. A
// pure opcode that MayTrap is still undefined for some operands.
func (op Op) IsPure() bool { return !op.has(terminates | reads | writes | pinned) }

// MayTrap reports whether the opcode is a division, which some operands make undefined.
func (op Op) MayTrap() bool { return op.has(mayTrap) }
