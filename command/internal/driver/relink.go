package driver

// Before a link, each object with a loop whose helpers are all among the other inputs is compiled again, with
// their bodies at hand. If that gains anything, the linker gets the new object. No input is ever changed.

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/command/internal/bisect"
	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/command/internal/linkscan"
	"github.com/weft-compiler/weft/command/internal/summary"
	"github.com/weft-compiler/weft/internal/system/ar"
	"github.com/weft-compiler/weft/internal/system/cache"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/crossfile"
)

// A recompilation is what came of a task.
type recompilation struct {
	Object  []byte // nil if it gained nothing
	Remarks []transform.Remark

	failed *failure
}

// scanForImports returns nil for a link that has nothing to import.
func (b *build) scanForImports(link clangjob.Job) *summary.Link {
	if link == nil || b.noScratch != nil || slices.Contains(b.options.Disable, crossfile.Name) {
		return nil
	}
	return summary.Scan(link, func() string { return makerOf(b.clang.Version) })
}

// linkWithImports is link, with the objects that gain by imports in place of the originals.
func (b *build) linkWithImports(ctx context.Context, job clangjob.Job) error {
	link := b.scanForImports(job)
	if link == nil {
		return b.link(ctx, job)
	}
	objects, err := b.recompileAll(ctx, link)
	if err != nil {
		return err
	}
	paths := map[*linkscan.File]string{}
	for file, replaced := range objects {
		if path, err := b.writeCopy(file, replaced); err == nil {
			paths[file] = path
		}
	}
	if len(paths) == 0 {
		return b.link(ctx, job)
	}
	improved := job[:1].With(link.Replace(paths)...)
	b.trace(os.Stderr, improved)
	done := capture(b.linker(ctx, improved), nil)
	if done.err != nil {
		return b.linkOriginals(ctx, job, done)
	}
	fmt.Fprintf(os.Stdout, "%s", done.stdout)
	fmt.Fprintf(os.Stderr, "%s", done.stderr)
	return mendDependencies(job, paths)
}

// linkOriginals follows a link of new objects that has failed. Mostly this one fails too, and names the user's own files.
func (b *build) linkOriginals(ctx context.Context, job clangjob.Job, failed outcome) error {
	if err := b.link(ctx, job); err != nil {
		return err
	}
	message := fmt.Sprintf("the linker refused the objects that weft compiled again (%s)", firstLine(string(failed.stderr)))
	if b.strict {
		removeOutput(job)
		return errors.New(message + "; without -fweft-strict, the originals would be linked")
	}
	warn(message + "; linked the originals")
	return nil
}

// recompileAll returns the new objects, by their files and their offsets in those.
func (b *build) recompileAll(ctx context.Context, link *summary.Link) (map[*linkscan.File]map[int][]byte, error) {
	tasks := link.Tasks()
	results := make([]recompilation, len(tasks))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, task := range tasks {
		workers.Go(func() error {
			results[i] = b.recompileOnce(ctx, task)
			return nil
		})
	}
	if err := cmp.Or(workers.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	objects := map[*linkscan.File]map[int][]byte{}
	for i, task := range tasks {
		r := results[i]
		if r.failed != nil && b.strict {
			r.failed.report(os.Stderr, "error", "without -fweft-strict, its object would be linked as it is")
			return nil, errReported
		} else if r.failed != nil {
			r.failed.report(os.Stderr, "warning", "linking its object as it is")
		}
		taken := r.Object != nil && link.Accepts(task, r.Object)
		if taken {
			if objects[task.File] == nil {
				objects[task.File] = map[int][]byte{}
			}
			objects[task.File][task.Offset] = r.Object
		}
		b.printNewRemarks(task.Name, slices.DeleteFunc(r.Remarks, func(r transform.Remark) bool { return !taken && !r.Missed }))
	}
	return objects, nil
}

// printNewRemarks leaves out those that the command has printed when it first compiled the source.
func (b *build) printNewRemarks(name string, remarks []transform.Remark) {
	printRemarks(os.Stderr, name, slices.DeleteFunc(b.remarks.apply(name, remarks), func(r transform.Remark) bool {
		var line bytes.Buffer
		printRemarks(&line, name, []transform.Remark{r}, false)
		return bytes.Contains(b.printed, line.Bytes())
	}), !slices.Contains(b.clangArgs, "-fno-caret-diagnostics"))
}

const (
	importKind = "import"
	// importLifetime is how long the cache keeps a recompilation that no link has used. Each edit makes a new one.
	importLifetime = 7 * 24 * time.Hour
)

// recompileOnce is recompile behind the cache. The trials of a search must each list their sites, so they go past it.
func (b *build) recompileOnce(ctx context.Context, task summary.Task) (r recompilation) {
	if b.inTrial {
		return b.recompile(ctx, task)
	}
	key := sha256.New()
	fmt.Fprintf(key, "%v %q %d ", b.sites, b.options.Disable, len(task.Data))
	key.Write(task.Data)
	for _, h := range task.Helpers {
		fmt.Fprintf(key, "%v %v %d ", h.Terms, h.IsMember(), len(h.Data))
		key.Write(h.Data)
	}
	const file = "result"
	fresh := false
	dir, err := cache.Folder(ctx, fmt.Sprintf("%s-%x", importKind, key.Sum(nil)[:16]), func(dir string) error {
		if !fresh {
			r, fresh = b.recompile(ctx, task), true
		}
		if r.failed != nil || ctx.Err() != nil {
			return errReported
		}
		var encoded bytes.Buffer
		return errors.Join(gob.NewEncoder(&encoded).Encode(r), os.WriteFile(filepath.Join(dir, file), encoded.Bytes(), 0o644))
	})
	if fresh {
		cache.Trim(importKind, importLifetime)
		return r
	}
	if err == nil {
		cache.Touch(dir)
		if encoded, err := os.ReadFile(filepath.Join(dir, file)); err == nil && gob.NewDecoder(bytes.NewReader(encoded)).Decode(&r) == nil {
			return r
		}
	}
	return b.recompile(ctx, task)
}

func (b *build) recompile(ctx context.Context, task summary.Task) recompilation {
	dir, dirErr := b.tempDir()
	job := task.Job.Resume(b.clang.Path, filepath.Join(dir, "object.o"))
	if !slices.Equal(job.Portable(), task.Job) { // an object does not get to choose what clang loads or writes
		return recompilation{}
	}
	req, err := b.importRequest(task, job)
	if err = cmp.Or(dirErr, err); err != nil {
		return recompilation{failed: req.refuse(err)}
	}
	result, failed := req.compile(ctx)
	if failed != nil {
		return recompilation{failed: failed}
	}
	if result.IR == nil || !gainsMore(gainsOf(result.Remarks), task.Gains) {
		return recompilation{Remarks: result.Remarks}
	}
	result.IR = task.KeepReferences(result.IR)
	back, err := (&unit{build: b}).backEnd(ctx, job, result)
	if refused := refusal(back); refused != "" {
		return recompilation{failed: &failure{request: req, summary: refused, log: string(back.stderr), output: result.IR}}
	}
	object, readErr := os.ReadFile(job.Output())
	if err = cmp.Or(err, readErr); err != nil {
		return recompilation{failed: req.refuse(err)}
	}
	return recompilation{Object: object, Remarks: result.Remarks}
}

// importRequest repeats the first compilation's request, less the passes and sites that the link leaves out.
func (b *build) importRequest(task summary.Task, job clangjob.Job) (req request, err error) {
	req = requestFor(job, weft.Options{
		Target: task.Target, Disable: slices.Concat(task.Disable, b.options.Disable), Tile: task.Tile, VerifyEach: b.options.VerifyEach,
		NoCostModel: task.NoCostModel, StripDebug: task.StripDebug, StripReassoc: task.StripReassoc, Sample: task.Sample,
	})
	req.Name, req.Record = task.Name, b.inTrial
	req.Sites = bisect.Filter{
		Skip: slices.Concat(task.Skip, b.sites.Skip), StopAt: cmp.Or(b.sites.StopAt, task.StopAt), Only: b.sites.Only, Listed: b.sites.Listed,
	}
	req.IR, err = task.IR()
	for _, h := range task.Helpers {
		ir, helperErr := h.IR()
		req.Options.Imports, err = append(req.Options.Imports, weft.Import{Name: h.Name, IR: ir, Terms: h.Terms}), cmp.Or(err, helperErr)
	}
	return req, err
}

// gainsMore reports whether now has a gain that before lacks, or has one more often.
func gainsMore(now, before []uint32) bool {
	spare := map[uint32]int{}
	for _, gain := range before {
		spare[gain]++
	}
	return slices.ContainsFunc(now, func(gain uint32) bool {
		spare[gain]--
		return spare[gain] < 0
	})
}

// writeCopy writes a file with new objects in it. The copy keeps its name, by which options may refer to it.
func (b *build) writeCopy(file *linkscan.File, objects map[int][]byte) (path string, err error) {
	data := objects[0]
	if data == nil {
		data, err = ar.Replace(file.Contents, objects)
	}
	dir, dirErr := b.tempDir()
	if err = cmp.Or(err, dirErr); err != nil {
		return "", err
	}
	path = filepath.Join(dir, filepath.Base(file.Path))
	return path, os.WriteFile(path, data, 0o600)
}

// mendDependencies puts the originals back in the list of inputs that a build system may have the linker write.
func mendDependencies(link clangjob.Job, copies map[*linkscan.File]string) error {
	list := link.Last("--dependency-file=")
	if i := slices.Index(link, "--dependency-file"); i > 0 && i+1 < len(link) {
		list = link[i+1]
	}
	if list == "" || len(copies) == 0 {
		return nil
	}
	text, err := os.ReadFile(list)
	if err != nil {
		return err
	}
	var pairs []string
	for file, path := range copies {
		pairs = append(pairs, path, file.Path)
	}
	return save(list, []byte(strings.NewReplacer(pairs...).Replace(string(text))))
}
