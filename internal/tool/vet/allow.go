package vet

import (
	"go/ast"
	"go/token"
	"strings"
)

const allowDirective = "entrain:allow"

// allowances returns a function that reports whether a position is on an excused
// line: one that ends in the directive, or follows a comment that holds it.
// It reports directives that give no reason, and those excuse nothing.
func (c *checker) allowances() func(token.Pos) bool {
	allowed := map[Position]bool{}
	for _, file := range c.pass.Files {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if !c.isAllowance(comment) {
					continue
				}
				line := c.line(comment.Pos())
				if !c.followsCode(file, comment) {
					line.Line = c.line(group.End()).Line + 1
				}
				allowed[line] = true
			}
		}
	}
	return func(pos token.Pos) bool { return len(allowed) > 0 && allowed[c.line(pos)] }
}

func (c *checker) isAllowance(comment *ast.Comment) bool {
	reason, ok := strings.CutPrefix(strings.TrimLeft(comment.Text, "/ \t"), allowDirective)
	if !ok || reason != "" && reason[0] != ' ' && reason[0] != '\t' {
		return false
	}
	reason, _, _ = strings.Cut(reason, "//")
	if strings.TrimSpace(reason) != "" {
		return true
	}
	c.add(Finding{
		Position: c.position(comment.Pos()), Kind: noReason,
		Message: "//" + allowDirective + " gives no reason, so it excuses nothing",
		Fix:     "say why the line is safe, as in //" + allowDirective + " the order does not affect a sum of integers",
	})
	return false
}

func (c *checker) line(pos token.Pos) Position {
	p := c.position(pos)
	p.Column = 0
	return p
}

// followsCode reports whether code precedes a comment on its line.
func (c *checker) followsCode(file *ast.File, comment *ast.Comment) bool {
	start := c.pos(c.line(comment.Pos()))
	for n := range ast.Preorder(file) {
		if start <= n.Pos() && n.Pos() < comment.Pos() || start < n.End() && n.End() <= comment.Pos() {
			return true
		}
	}
	return false
}
