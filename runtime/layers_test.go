package runtime_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	comment    = regexp.MustCompile(`//.*`)
	include    = regexp.MustCompile(`#include "(.*)"`)
	definition = regexp.MustCompile(`(?m)^[^\s#][^{=\n]*?\b(weft_rt_\w+)\([^;{]*\{`)
	call       = regexp.MustCompile(`\b(weft_rt_\w+)\(`)
)

func TestSourcesHaveNoCycles(t *testing.T) {
	sources, texts, definers := os.DirFS("src"), map[string]string{}, map[string]string{}
	names, _ := fs.Glob(sources, "*/*.[ch]")
	for _, name := range append(names, "abi.h") {
		text, err := fs.ReadFile(sources, name)
		if err != nil {
			t.Fatal(err)
		}
		texts[name] = comment.ReplaceAllString(string(text), "")
		for _, match := range definition.FindAllStringSubmatch(texts[name], -1) {
			definers[match[1]] = name
		}
	}
	if definers["weft_rt_parallel_for"] != "scheduler/loop.c" {
		t.Fatalf("found the definitions %v", definers)
	}
	files, folders := map[string][]string{}, map[string][]string{}
	for name, text := range texts {
		var used []string
		for _, match := range include.FindAllStringSubmatch(text, -1) {
			used = append(used, path.Join(path.Dir(name), match[1]))
		}
		for _, match := range call.FindAllStringSubmatch(text, -1) {
			if strings.HasSuffix(name, ".c") && definers[match[1]] != "" { // a header only declares it
				used = append(used, definers[match[1]])
			}
		}
		files[name], folders[path.Dir(name)] = used, append(folders[path.Dir(name)], dirs(used)...)
	}
	for _, graph := range []map[string][]string{files, folders} {
		acyclic := map[string]bool{}
		for node := range graph {
			if cycle := findCycle(graph, []string{node}, acyclic); cycle != nil {
				t.Fatalf("each of these includes or calls the next: %v", cycle)
			}
		}
	}
}

func dirs(files []string) (list []string) {
	for _, file := range files {
		list = append(list, path.Dir(file))
	}
	return list
}

// findCycle extends a path until it meets itself, or returns nil. A node may lead to itself.
func findCycle(graph map[string][]string, trail []string, acyclic map[string]bool) []string {
	last := trail[len(trail)-1]
	for _, next := range graph[last] {
		if next == last || acyclic[next] {
			continue
		}
		if i := slices.Index(trail, next); i >= 0 {
			return append(trail[i:], next)
		}
		if cycle := findCycle(graph, append(trail, next), acyclic); cycle != nil {
			return cycle
		}
	}
	acyclic[last] = true
	return nil
}
