package passtest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/transform"
)

// A script is the directives of one file.
type script struct {
	path            string
	passes, flags   []string
	first           []transform.Pass // that run before those named
	noCostModel     bool
	checks, remarks []expectation
}

type expectation struct {
	line       int
	kind, text string
	pattern    *regexp.Regexp
}

var (
	directive = regexp.MustCompile(`(?://|;|/\*)\s*(PASSES|FLAGS|OPTIONS|REMARK|MISSED|CHECK[-A-Z]*):`)
	hole      = regexp.MustCompile(`\{\{(.*?)\}\}`)
)

func parseScript(path, source string) (*script, error) {
	s := &script{path: path}
	for n, line := range strings.Split(source, "\n") {
		texts := directive.Split(line, -1)[1:]
		for i, match := range directive.FindAllStringSubmatch(line, -1) {
			text := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(texts[i]), "*/"))
			if err := s.add(expectation{line: n + 1, kind: match[1], text: text}); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", path, n+1, err)
			}
		}
	}
	if len(s.passes) == 0 {
		return nil, fmt.Errorf("%s: no comment says PASSES", path)
	}
	return s, nil
}

func (s *script) add(e expectation) (err error) {
	if e.pattern, err = compile(e.text); err != nil {
		return err
	}
	switch e.kind {
	case "PASSES":
		s.passes = append(s.passes, strings.Fields(strings.ReplaceAll(e.text, ",", " "))...)
	case "FLAGS":
		s.flags = append(s.flags, strings.Fields(e.text)...)
	case "OPTIONS":
		if s.noCostModel = e.text == "no-cost-model"; !s.noCostModel {
			return fmt.Errorf("unknown option %q", e.text)
		}
	case "REMARK", "MISSED":
		s.remarks = append(s.remarks, e)
	case "CHECK", "CHECK-NEXT", "CHECK-NOT", "CHECK-LABEL":
		s.checks = append(s.checks, e)
	default:
		return fmt.Errorf("unknown directive %s", e.kind)
	}
	return nil
}

func compile(text string) (*regexp.Regexp, error) {
	literals := hole.Split(text, -1)
	pattern := regexp.QuoteMeta(literals[0])
	for i, match := range hole.FindAllStringSubmatch(text, -1) {
		pattern += "(?:" + match[1] + ")" + regexp.QuoteMeta(literals[i+1])
	}
	return regexp.Compile(pattern)
}

func (s *script) failure(e expectation, what string) error {
	return fmt.Errorf("%s:%d: %s: %s: %s", s.path, e.line, e.kind, e.text, what)
}

// matchIR cuts the lines and the checks at each label, and matches them piece by piece.
func (s *script) matchIR(ir string) (errs []error) {
	lines, checks := strings.Split(ir, "\n"), s.checks
	for {
		next := slices.IndexFunc(checks, func(e expectation) bool { return e.kind == "CHECK-LABEL" })
		if next < 0 {
			return append(errs, s.matchSection(checks, lines)...)
		}
		at := slices.IndexFunc(lines, checks[next].pattern.MatchString)
		if at < 0 {
			return append(errs, s.failure(checks[next], "not found"))
		}
		errs = append(errs, s.matchSection(checks[:next], lines[:at])...)
		lines, checks = lines[at+1:], checks[next+1:]
	}
}

func (s *script) matchSection(checks []expectation, lines []string) (errs []error) {
	var forbidden []expectation
	pass := func(skipped []string) {
		for _, e := range forbidden {
			if at := slices.IndexFunc(skipped, e.isBrokenBy); at >= 0 {
				errs = append(errs, s.failure(e, "found in "+strings.TrimSpace(skipped[at])))
			}
		}
		forbidden = nil
	}
	for _, e := range checks {
		if e.kind == "CHECK-NOT" {
			forbidden = append(forbidden, e)
			continue
		}
		at := slices.IndexFunc(lines, e.pattern.MatchString)
		if at < 0 || at > 0 && e.kind == "CHECK-NEXT" {
			return append(errs, s.failure(e, "not found"))
		}
		pass(lines[:at])
		lines = lines[at+1:]
	}
	pass(lines)
	return errs
}

// isBrokenBy overlooks declarations, which stay among the definitions when their last call is gone.
func (e expectation) isBrokenBy(line string) bool {
	return e.pattern.MatchString(line) && (!strings.HasPrefix(line, "declare ") || strings.HasPrefix(e.text, "declare"))
}

func (s *script) matchRemarks(remarks []transform.Remark) (errs []error) {
	for _, e := range s.remarks {
		if !slices.ContainsFunc(remarks, func(r transform.Remark) bool {
			return r.Line == e.line && r.Missed == (e.kind == "MISSED") && e.pattern.MatchString(r.Message)
		}) {
			errs = append(errs, s.failure(e, "no pass says so"))
		}
	}
	return errs
}
