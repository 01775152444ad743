package ssa

// The marks by which passes tell the cuda target what is meant for the GPU.
const (
	// GPUWanted is an intrinsic, i1 (). A branch on it leads to the version of a loop nest that is
	// shaped for the GPU, or else to the one for the CPU. Either is correct anywhere.
	GPUWanted = "weft.gpu.wanted"
	// GPUBusy is an intrinsic, i1 (): whether the caller has data on the device. It is only a hint.
	GPUBusy = "weft.gpu.busy"
	// GPUKernel is the property of a parallel loop in the first of those versions.
	GPUKernel = "weft.gpu.kernel"
	// GPUApart is the property of a parallel loop that shares nothing that it writes with the rest of
	// the task around it, which only reads. So each of its iterations may repeat that rest.
	GPUApart = "weft.gpu.apart"
	// GPUHint and CPUHint are the properties of a parallel loop whose place the programmer has chosen.
	GPUHint = "weft.gpu.hint"
	CPUHint = "weft.cpu.hint"
	// Unbounded is attached to an alloca that is meant for shared memory, and may be too large for a stack.
	Unbounded = "weft.unbounded"
	// ManagedAccess is attached to an access or a call in a kernel that touches no memory but managed
	// memory, constants that it names, and the stack of its own thread.
	ManagedAccess = "weft.managed"
)
