package driver

// Under -fweft-whole-program each source goes its usual way until its IR is due for weft's passes.
// The IR is set aside there, and an empty module goes on in its place, so diagnostics, dependency
// files and the link are those of any other build. LLVM then merges what was set aside, and the
// result is compiled into the first source's object.

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/command/internal/linkscan"
	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/ssa"
)

// A part is a source that is to be set aside. Only its own unit fills it.
type part struct {
	request
	job     clangjob.Job
	stdin   []byte
	cilk    bool
	bitcode string // a file; empty until the source is set aside
	object  string // that it is due to become
}

// isWholeProgram reports whether the flag was given and can be followed, and warns if it cannot.
func (b *build) isWholeProgram(plan clangjob.Plan) bool {
	if !b.whole || !slices.ContainsFunc(slices.Concat(plan.Units...), concernsWeft) {
		return false
	}
	var reason string
	switch link := plan.Link; {
	case link == nil || link.Has("-shared", "-Bshareable", "-r", "--relocatable"):
		reason = "this command does not link an executable"
	case link.Has("-E") || link.HasPrefix("-export-dynamic", "--export-dynamic") || exportsByList(link):
		reason = "the executable exports its symbols"
	case link.ChoosesDefinitions():
		reason = "the linker is to choose between definitions"
	case !slices.ContainsFunc(plan.Units, isMergeable):
		reason = "no source is compiled straight to an object at -O2 or above"
	default:
		return true
	}
	warn("-fweft-whole-program is ignored, as " + reason)
	return false
}

// exportsByList leaves out the list of its own symbols that comes with the archive of a sanitizer.
func exportsByList(link clangjob.Job) bool {
	return slices.ContainsFunc(link.Joined("--dynamic-list"), func(rest string) bool { return !strings.HasSuffix(rest, ".a.syms") })
}

func isMergeable(jobs []clangjob.Job) bool {
	return len(jobs) == 1 && concernsWeft(jobs[0]) && optimizes(jobs[0])
}

var targetLine = lazy.Regexp(`(?m)^target .*\n`)

// setAside keeps the request and returns what stands in for its result, or nil if it is to be
// compiled by itself. So it is with fork-join IR, which LLVM cannot read.
func (u *unit) setAside(ctx context.Context, job clangjob.Job, req request) *weft.Result {
	number := slices.IndexFunc(u.parts, func(p *part) bool { return p.object == job.Output() })
	if number < 0 {
		return nil
	}
	bitcode, err := u.assemble(ctx, job, inUnit(req.IR, number))
	if err != nil {
		return nil
	}
	p := u.parts[number]
	p.request, p.job, p.stdin, p.cilk, p.bitcode = req, job, u.stdin, u.cilk, bitcode
	return &weft.Result{IR: bytes.Join(targetLine().FindAll(req.IR, 2), nil)}
}

// These match a function up to its attributes, and a variable that other sources can name.
var (
	functionHead    = lazy.Regexp(`(?m)^define .*\) (\w*unnamed_addr )?#\d+`)
	visibleVariable = lazy.Regexp(`(?m)^@\S+ = (dso_local |hidden |protected |\w*unnamed_addr )*(global|constant) .*$`)
)

// inUnit says of each definition which source it is from. An inline function is from any that uses it.
func inUnit(ir []byte, number int) []byte {
	tag := func(definition []byte) []byte {
		if bytes.HasPrefix(definition, []byte("define linkonce")) {
			return definition
		}
		return fmt.Appendf(slices.Clip(definition), ` %s="%d"`, ssa.UnitAttr, number)
	}
	return visibleVariable().ReplaceAllFunc(functionHead().ReplaceAllFunc(ir, tag), tag)
}

func (b *build) assemble(ctx context.Context, job clangjob.Job, ir []byte) (file string, err error) {
	dir, err := b.tempDir()
	if err != nil {
		return "", err
	}
	file = filepath.Join(dir, "module.bc")
	return file, capture(command(ctx, job.Assemble(file)...), ir).err
}

// compileAll is compileUnits, for a whole program too.
func (b *build) compileAll(ctx context.Context, plan clangjob.Plan) error {
	if !b.isWholeProgram(plan) {
		return b.compileUnits(ctx, plan)
	}
	for _, jobs := range plan.Units {
		if isMergeable(jobs) {
			b.parts = append(b.parts, &part{object: jobs[0].Output()})
		}
	}
	err := b.compileUnits(ctx, plan)
	parts := slices.DeleteFunc(b.parts, func(p *part) bool { return p.bitcode == "" })
	b.parts = nil
	if err != nil || len(parts) == 0 {
		return err
	}
	u := &unit{build: b, told: b.printed}
	u.err = u.compileTogether(ctx, parts, plan.Link)
	return cmp.Or(ctx.Err(), u.finish())
}

func (u *unit) compileTogether(ctx context.Context, parts []*part, link clangjob.Job) error {
	defined, err := u.definedOnce(parts)
	if err != nil {
		return err
	}
	req := parts[0].request
	req.Options.StripDebug = slices.ContainsFunc(parts, func(p *part) bool { return p.Options.StripDebug })
	req.Options.StripReassoc = !slices.ContainsFunc(parts, func(p *part) bool { return !p.Options.StripReassoc })
	req.Options.Reassociate = !slices.ContainsFunc(parts, func(p *part) bool { return !p.Options.Reassociate })
	outside, err := linkscan.Names(link[1:], objectsOf(parts))
	if req.Options.WholeProgram = err == nil; err != nil {
		u.warnings = append(u.warnings, "-fweft-whole-program leaves all symbols visible: "+err.Error())
	}
	visible := slices.DeleteFunc(defined, func(name string) bool { return !outside[name] || name == "main" })
	if req.IR, err = u.merge(ctx, parts, visible); err != nil {
		return err
	}
	failed, err := u.attempt(ctx, parts[0].job, req, nil)
	switch {
	case failed == nil || ctx.Err() != nil:
		return err
	case failed.misuse:
		fmt.Fprintln(&u.stderr, failed.summary)
		return errReported
	}
	return u.compileApart(ctx, parts, failed)
}

// compileApart follows a failure of the merged module. If a source fails alone too, that says more.
func (u *unit) compileApart(ctx context.Context, parts []*part, together *failure) error {
	for _, p := range parts {
		alone := &unit{build: u.build, stdin: p.stdin, cilk: p.cilk, told: u.told}
		failed, err := alone.attempt(ctx, p.job, p.request, nil)
		if alone.err = err; failed != nil && ctx.Err() == nil {
			alone.err = alone.fallBack(ctx, p.job, failed, nil)
		}
		if err := alone.finish(); err != nil {
			return err
		}
	}
	if u.strict {
		together.report(&u.stderr, "error", "without -fweft-strict, the sources would be compiled one by one")
		return errReported
	}
	together.report(&u.stderr, "warning", "compiled the sources one by one")
	return nil
}

func objectsOf(parts []*part) (objects []string) {
	for _, p := range parts {
		objects = append(objects, p.job.Output())
	}
	return objects
}

// merge links the parts, and marks the symbols in visible as used, which keeps them so.
func (b *build) merge(ctx context.Context, parts []*part, visible []string) ([]byte, error) {
	first := parts[0]
	if len(parts) == 1 && len(visible) == 0 {
		return first.IR, nil
	}
	var files []string
	for _, p := range parts {
		files = append(files, p.bitcode)
	}
	if len(visible) > 0 {
		file, err := b.assemble(ctx, first.job, moduleUsing(visible))
		if err != nil {
			return nil, fmt.Errorf("clang cannot list the symbols that libraries use: %w", err)
		}
		files = append(files, file)
	}
	// A line marker names the module.
	done := capture(command(ctx, first.job.Merge(files)...), fmt.Appendf(nil, "# 1 %s\n", strconv.Quote(first.Name)))
	if done.err != nil {
		message := cmp.Or(firstLine(string(done.stderr)), done.err.Error())
		for _, p := range parts {
			message = strings.ReplaceAll(message, p.bitcode, p.Name)
		}
		return nil, fmt.Errorf("LLVM cannot merge the sources (%s); build them without -fweft-whole-program", message)
	}
	return done.stdout, nil
}

func moduleUsing(names []string) []byte {
	var module []byte
	var list []string
	for _, name := range names {
		module = fmt.Appendf(module, "@\"%s\" = external global i8\n", name)
		list = append(list, `ptr @"`+name+`"`)
	}
	return fmt.Appendf(module, "@llvm.compiler.used = appending global [%d x ptr] [%s], section \"llvm.metadata\"\n",
		len(list), strings.Join(list, ", "))
}

// definition matches the start of a function, or of a variable, up to the word that may be its linkage.
var definition = lazy.Regexp(`(?m)^define (\S+) [^@\n]*@("[^"]*"|[-\w.$]+)\(|^@("[^"]*"|[-\w.$]+) = (\S+)`)

// definedOnce lists what the parts define for each other, and reports any symbol that two of them
// insist on defining.
func (u *unit) definedOnce(parts []*part) (names []string, err error) {
	owners := map[string]*part{}
	for _, p := range parts {
		for _, match := range definition().FindAllSubmatch(p.IR, -1) {
			name := strings.Trim(string(match[2])+string(match[3]), `"`)
			switch string(match[1]) + string(match[4]) {
			case "private", "internal", "external", "extern_weak", "available_externally", "appending":
				continue
			case "common", "weak", "weak_odr", "linkonce", "linkonce_odr":
			default:
				if owner := owners[name]; owner != nil {
					fmt.Fprintf(&u.stderr, "%s: error: '%s' is also defined in %s; make one static, or only declare it\n", p.Name, name, owner.Name)
					err = errReported
				}
				owners[name] = p
			}
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}
