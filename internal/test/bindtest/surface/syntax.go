package surface

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// A node is a token, or a group: an opening bracket with all up to the closing one. A line for the preprocessor is the group "#".
type node struct {
	text  string
	inner nodes
}

type nodes []node

// token suits C, C# and TypeScript's declarations alike.
var token = regexp.MustCompile(`//.*|/\*(?s:.*?)\*/|#(?:\\\n|.)*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\d[\d.]*e[+-]\w+|[\pL\pN_\\]+|=>|[<>=!]=|::|\.\.\.|\S`)

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}

func parse(source string) (nodes, error) {
	open := nodes{{}}
	for _, text := range token.FindAllString(source, -1) {
		n, innermost := node{text: text}, open[len(open)-1]
		switch {
		case strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*"):
			continue
		case closers[text] != "":
			open = append(open, n)
			continue
		case text == closers[innermost.text]:
			n, open = innermost, open[:len(open)-1]
		case strings.ContainsRune(")]}", rune(text[0])):
			return nil, errors.New("nothing opens a " + text)
		case text[0] == '#':
			words, err := parse(strings.ReplaceAll(text[1:], "\\\n", " "))
			if err != nil {
				return nil, err
			}
			n = node{"#", words}
		}
		outer := &open[len(open)-1]
		outer.inner = append(outer.inner, n)
	}
	if len(open) > 1 {
		return nil, errors.New("nothing closes a " + open[len(open)-1].text)
	}
	return open[0].inner, nil
}

// index returns the place of the first node that has one of some texts, or the length.
func (s nodes) index(texts ...string) int {
	if i := slices.IndexFunc(s, func(n node) bool { return slices.Contains(texts, n.text) }); i >= 0 {
		return i
	}
	return len(s)
}

func (s nodes) has(texts ...string) bool { return s.index(texts...) < len(s) }

func (s nodes) before(texts ...string) nodes { return s[:s.index(texts...)] }

func (s nodes) after(texts ...string) nodes { return s[min(s.index(texts...)+1, len(s)):] }

func (s nodes) without(texts ...string) nodes {
	return slices.DeleteFunc(slices.Clone(s), func(n node) bool { return slices.Contains(texts, n.text) })
}

func (s nodes) endsWith(text string) bool { return len(s) > 0 && s[len(s)-1].text == text }

// block returns what is in the first braces.
func (s nodes) block() nodes {
	if i := s.index("{"); i < len(s) {
		return s[i].inner
	}
	return nil
}

// split returns the parts between separators, but for empty ones.
func (s nodes) split(separator string) (parts []nodes) {
	for ; len(s) > 0; s = s.after(separator) {
		if part := s.before(separator); len(part) > 0 {
			parts = append(parts, part)
		}
	}
	return parts
}

// statements splits at each semicolon, around each line for the preprocessor, and after braces whose head says so.
func (s nodes) statements(endsAtBraces func(head nodes) bool) (all []nodes) {
	start := 0
	for i, n := range s {
		if n.text == ";" || n.text == "#" || n.text == "{" && endsAtBraces(s[start:i]) {
			all, start = append(all, s[start:i+1].split(";")...), i+1
		}
	}
	return append(all, s[start:].split(";")...)
}

// No space comes before the first of these, or after the second. Brackets join a name, but not the third.
var (
	joinsLeft  = strings.Fields(", ; > . ? : ::")
	joinsRight = strings.Fields("< . :: ... * -")
	standsOff  = strings.Fields(", ; : = => | & ? readonly")
)

// String writes the nodes on one line, in one layout.
func (s nodes) String() string {
	if s.endsWith(",") || s.endsWith(";") {
		s = s[:len(s)-1]
	}
	var out strings.Builder
	for i, n := range s {
		if i > 0 && isSpaced(s[i-1].text, n.text) {
			out.WriteByte(' ')
		}
		out.WriteString(n.text + n.inner.String() + closers[n.text])
	}
	return out.String()
}

func isSpaced(left, right string) bool {
	if right == "(" || right == "[" || right == "<" {
		return slices.Contains(standsOff, left)
	}
	return !slices.Contains(joinsRight, left) && !slices.Contains(joinsLeft, right)
}
