package passtest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/test/directive"
	"github.com/weft-compiler/weft/transform"
)

// A script is the directives of one file.
type script struct {
	path            string
	passes, flags   []string
	first           []transform.Pass // that run before those named
	noCostModel     bool
	checks, remarks []directive.Directive
}

func parseScript(path, source string) (*script, error) {
	list, err := directive.Parse(path, source, "PASSES|FLAGS|OPTIONS|REMARK|MISSED|CHECK[-A-Z]*")
	if err != nil {
		return nil, err
	}
	s := &script{path: path}
	for _, d := range list {
		switch d.Name {
		case "PASSES":
			s.passes = append(s.passes, strings.Fields(strings.ReplaceAll(d.Text, ",", " "))...)
		case "FLAGS":
			s.flags = append(s.flags, strings.Fields(d.Text)...)
		case "OPTIONS":
			if s.noCostModel = d.Text == "no-cost-model"; !s.noCostModel {
				return nil, fmt.Errorf("%v: unknown option", d)
			}
		case "REMARK", "MISSED":
			s.remarks = append(s.remarks, d)
		case "CHECK", "CHECK-NEXT", "CHECK-NOT", "CHECK-LABEL":
			s.checks = append(s.checks, d)
		default:
			return nil, fmt.Errorf("%v: unknown directive", d)
		}
	}
	if len(s.passes) == 0 {
		return nil, fmt.Errorf("%s: no comment says PASSES", path)
	}
	return s, nil
}

// matchIR cuts the lines and the checks at each label, and matches them piece by piece.
func (s *script) matchIR(ir string) (errs []error) {
	lines, checks := strings.Split(ir, "\n"), s.checks
	for {
		next := slices.IndexFunc(checks, func(e directive.Directive) bool { return e.Name == "CHECK-LABEL" })
		if next < 0 {
			return append(errs, matchSection(checks, lines)...)
		}
		at := slices.IndexFunc(lines, checks[next].Pattern.MatchString)
		if at < 0 {
			return append(errs, fmt.Errorf("%v: not found", checks[next]))
		}
		errs = append(errs, matchSection(checks[:next], lines[:at])...)
		lines, checks = lines[at+1:], checks[next+1:]
	}
}

func matchSection(checks []directive.Directive, lines []string) (errs []error) {
	var forbidden []directive.Directive
	pass := func(skipped []string) {
		for _, e := range forbidden {
			if at := slices.IndexFunc(skipped, func(line string) bool { return breaks(line, e) }); at >= 0 {
				errs = append(errs, fmt.Errorf("%v: found in %s", e, strings.TrimSpace(skipped[at])))
			}
		}
		forbidden = nil
	}
	for _, e := range checks {
		if e.Name == "CHECK-NOT" {
			forbidden = append(forbidden, e)
			continue
		}
		at := slices.IndexFunc(lines, e.Pattern.MatchString)
		if at < 0 || at > 0 && e.Name == "CHECK-NEXT" {
			return append(errs, fmt.Errorf("%v: not found", e))
		}
		pass(lines[:at])
		lines = lines[at+1:]
	}
	pass(lines)
	return errs
}

// breaks overlooks declarations, which stay among the definitions when their last call is gone.
func breaks(line string, e directive.Directive) bool {
	return e.Pattern.MatchString(line) && (!strings.HasPrefix(line, "declare ") || strings.HasPrefix(e.Text, "declare"))
}

func (s *script) matchRemarks(remarks []transform.Remark) (errs []error) {
	for _, e := range s.remarks {
		if !slices.ContainsFunc(remarks, func(r transform.Remark) bool {
			return r.Line == e.Line && r.Missed == (e.Name == "MISSED") && e.Pattern.MatchString(r.Message)
		}) {
			errs = append(errs, fmt.Errorf("%v: no pass says so", e))
		}
	}
	return errs
}
