package random

import "strings"

// libmForms keep operands of level 0 at that level. Given the harness's extreme values, many of them
// set errno. A $ stands for the suffix of the function's name.
var libmForms = []string{
	"sin$(X)", "cos$(X)", "(tan$(X) / 2)", "tanh$(X)", "(sinh$(X) / 2)", "(asin$(X) / 2)", "(acos$(X) / 4)", "atan$(X)",
	"(exp$(X) / 3)", "(exp2$(X) / 2)", "(expm1$(X) / 2)", "(log$(2 + X) / 2)", "log10$(2 + X)", "log1p$(fabs$(X))",
	"(sqrt$(1 + X) / 2)", "(cbrt$(X) / 2)", "erf$(X)", "(hypot$(X, Y) / 2)", "pow$(fabs$(X), alpha)", "fmod$(X, alpha)",
	"floor$(X)", "ceil$(X)", "trunc$(X)", "round$(X)", "rint$(X)", "nearbyint$(X)", "(fdim$(X, Y) / 2)",
	"(fma$(X, alpha, Y) / 2)", "copysign$(X, beta)", "ldexp$(X, -(int)shift)", "(isnan(X) ? alpha : Y)",
}

// The first unaryForms of libmForms use nothing but X.
const unaryForms = 17

// tiedForms may return either zero when given both, and LLVM chooses.
var tiedForms = []string{"fmin$(X, Y)", "fmax$(X, Y)"}

// libmCall gives a value of level 0.
func (k *kernel) libmCall(s scope) string {
	form := pick(k, libmForms...)
	if k.chance(10) {
		form, k.foldable = pick(k, tiedForms...), true
	}
	return k.fillIn(form, k.read(s, 0), k.read(s, 0))
}

// fillIn puts the operands x and y into a form.
func (k *kernel) fillIn(form, x, y string) string {
	return strings.NewReplacer("X", x, "Y", y, "$", k.suffix()).Replace(form)
}

func (k *kernel) libm(function string) string { return function + k.suffix() }

// suffix is that of libm's functions, and of literals, for the kernel's element type.
func (k *kernel) suffix() string {
	if k.element == "float" {
		return "f"
	}
	return ""
}
