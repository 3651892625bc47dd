package surface

import (
	"fmt"
	"slices"
)

func listCSharp(source nodes) []string {
	f := csharpFile{}
	for _, namespace := range csharpStatements(source) {
		for _, s := range csharpStatements(namespace.block()) {
			if !s.has("public") && s.has("interface") {
				f.hidden = append(f.hidden, s.after("interface")[0].text)
			}
		}
	}
	for _, namespace := range csharpStatements(source) {
		f.listMembers(namespace.before("{").after("namespace").String(), namespace.block())
	}
	return f.lines
}

type csharpFile struct {
	hidden []string // the interfaces that are not public
	lines  []string
}

func csharpStatements(source nodes) []nodes {
	return source.statements(func(head nodes) bool { return !head.has("=", "=>") })
}

func (f *csharpFile) add(scope string, what any) {
	f.lines = append(f.lines, fmt.Sprint(scope, ": ", what))
}

func (f *csharpFile) listMembers(scope string, body nodes) {
	for _, s := range csharpStatements(body) {
		head := s.before("{", "=>").after("public")
		switch {
		case len(head) == 0:
		case head.before("(", "where").has("class", "enum", "interface", "struct"):
			f.listType(scope, head, s.block())
		case head.has("(") || !s.has("{", "=>"):
			f.add(scope, head)
		case s.has("=>"):
			f.add(scope, head.String()+", get")
		default:
			for _, accessor := range csharpStatements(s.block()) {
				if !accessor.has("private", "internal") {
					f.add(scope, head.String()+", "+accessor[0].text)
				}
			}
		}
	}
}

func (f *csharpFile) listType(scope string, head, body nodes) {
	plain := head.before("where")
	f.add(scope, slices.Concat(plain.before(":"), head[len(plain):]))
	scope += "." + head.after("class", "enum", "interface", "struct")[0].text
	for _, base := range splitTypes(plain.after(":")) {
		if !slices.Contains(f.hidden, base[0].text) {
			f.add(scope, fmt.Sprint("is ", base))
		}
	}
	if !head.has("enum") {
		f.listMembers(scope, body)
		return
	}
	for _, value := range body.split(",") {
		f.add(scope, value)
	}
}

// splitTypes splits at the commas that are not between angle brackets.
func splitTypes(list nodes) (types []nodes) {
	depth, start := 0, 0
	for i, n := range list {
		switch {
		case n.text == "<":
			depth++
		case n.text == ">":
			depth--
		case n.text == "," && depth == 0:
			types, start = append(types, list[start:i]), i+1
		}
	}
	if start < len(list) {
		types = append(types, list[start:])
	}
	return types
}
