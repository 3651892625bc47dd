package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// sortedUses returns the positions of the loops over maps, and of the calls of
// maps.Keys and its like, whose order is lost at once:
//
//	slices.Sorted(maps.Keys(m))
//	keys := slices.Collect(maps.Keys(m)); slices.Sort(keys)
//	for k := range m { keys = append(keys, k) }; slices.Sort(keys)
func sortedUses(files []*ast.File, info *types.Info) map[token.Pos]bool {
	s := sorting{info, map[token.Pos]bool{}}
	for _, file := range files {
		for n := range ast.Preorder(file) {
			switch n := n.(type) {
			case *ast.CallExpr:
				if name := s.callee(n); hasPrefix(name, "slices.Sorted maps.Collect maps.Insert") {
					s.excuseIterators(n)
				}
			case *ast.BlockStmt:
				s.statements(n.List)
			case *ast.CaseClause:
				s.statements(n.Body)
			}
		}
	}
	return s.uses
}

type sorting struct {
	info *types.Info
	uses map[token.Pos]bool
}

func (s sorting) callee(call *ast.CallExpr) string {
	if fn, ok := typeutil.Callee(s.info, call).(*types.Func); ok {
		return fullName(fn)
	}
	return ""
}

func (s sorting) excuseIterators(call *ast.CallExpr) {
	for _, arg := range call.Args {
		if inner, ok := ast.Unparen(arg).(*ast.CallExpr); ok && strings.HasPrefix(s.callee(inner), "maps.") {
			s.uses[inner.Lparen] = true
		}
	}
}

func (s sorting) statements(list []ast.Stmt) {
	for i := 1; i < len(list); i++ {
		slice := s.sortedBy(list[i])
		if slice == "" {
			continue
		}
		if call := assignedCall(list[i-1], slice); call != nil && hasPrefix(s.callee(call), "slices.Collect slices.AppendSeq") {
			s.excuseIterators(call)
		}
		if loop, ok := list[i-1].(*ast.RangeStmt); ok && s.onlyAppends(loop.Body, slice) {
			s.uses[loop.For] = true
			s.excuseIterators(&ast.CallExpr{Args: []ast.Expr{loop.X}})
		}
	}
}

// sortedBy returns the text of the slice that a statement sorts, or "".
func (s sorting) sortedBy(stmt ast.Stmt) string {
	if e, ok := stmt.(*ast.ExprStmt); ok {
		if call, ok := e.X.(*ast.CallExpr); ok && hasPrefix(s.callee(call), sorters) {
			arg := call.Args[0]
			if conversion, ok := arg.(*ast.CallExpr); ok && s.info.Types[conversion.Fun].IsType() {
				arg = conversion.Args[0]
			}
			return types.ExprString(arg)
		}
	}
	return ""
}

// assignedCall returns the call in "slice = call(…)", or nil.
func assignedCall(stmt ast.Stmt, slice string) *ast.CallExpr {
	if a, ok := stmt.(*ast.AssignStmt); ok && len(a.Lhs) == 1 && types.ExprString(a.Lhs[0]) == slice {
		call, _ := a.Rhs[0].(*ast.CallExpr)
		return call
	}
	return nil
}

// onlyAppends reports whether a block just appends to the slice, perhaps under
// a condition that does not mention it.
func (s sorting) onlyAppends(block *ast.BlockStmt, slice string) bool {
	if len(block.List) != 1 {
		return false
	}
	if filter, ok := block.List[0].(*ast.IfStmt); ok && filter.Init == nil && filter.Else == nil {
		return !strings.Contains(types.ExprString(filter.Cond), slice) && s.onlyAppends(filter.Body, slice)
	}
	call := assignedCall(block.List[0], slice)
	return call != nil && types.ExprString(call.Fun) == "append" && types.ExprString(call.Args[0]) == slice
}
