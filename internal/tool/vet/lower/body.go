package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/entrain/entrain/internal/tool/vet/flow"
)

// A body lowers one function from its SSA form.
type body struct {
	*builder
	regs  map[ssa.Value]flow.Reg
	loops []ast.Node // outer before inner
	rounding
}

func lowerBody(out *builder, fn *ssa.Function) {
	b := &body{builder: out, regs: map[ssa.Value]flow.Reg{}, rounding: newRounding()}
	_, b.fn.LoopBody = fn.Syntax().(*ast.RangeStmt)
	b.fn.Thin = fn.Syntax() == nil && fn.Name() != "init"
	if decl, ok := fn.Syntax().(*ast.FuncDecl); ok && decl.Doc != nil {
		b.fn.NoInline = slices.ContainsFunc(decl.Doc.List, func(c *ast.Comment) bool { return c.Text == "//go:noinline" })
	}
	b.fn.Wrapper = b.fn.Thin && b.reads(fn.Object())
	b.fn.Name = displayName(fn)
	b.fn.File = b.Fset.PositionFor(fn.Pos(), false).Filename
	if fn.Syntax() != nil {
		b.loops = loopsIn(fn.Syntax())
		b.locate(fn.Syntax().Pos())
	}
	for _, p := range fn.Params {
		b.fn.Params = append(b.fn.Params, b.reg(p))
	}
	for _, v := range fn.FreeVars {
		b.fn.Free = append(b.fn.Free, b.reg(v))
	}
	for _, block := range runningOrder(fn) {
		for _, instr := range block.Instrs {
			if ref, ok := instr.(*ssa.DebugRef); ok {
				b.note(ref, b.Info)
				continue
			}
			b.locate(instr.Pos())
			if v, ok := instr.(ssa.Value); ok {
				b.bind(v, b.evaluate(v))
			} else {
				b.execute(instr)
			}
		}
	}
}

// reads reports whether obj is a function whose source is read, here or in another package.
func (l *lowering) reads(obj types.Object) bool {
	fn, ok := obj.(*types.Func)
	if !ok || fn.Pkg() != l.Pkg && (fn.Pkg() == nil || !l.Lowered(fn.Pkg().Path())) {
		return false
	}
	recv := fn.Signature().Recv()
	return recv == nil || !types.IsInterface(recv.Type())
}

// displayName names a function literal after the function that it is in.
func displayName(fn *ssa.Function) string {
	for fn.Parent() != nil {
		fn = fn.Parent()
	}
	if obj, ok := fn.Object().(*types.Func); ok && obj.Pkg() != nil {
		return obj.Pkg().Name() + "." + localName(obj)
	}
	if fn.Pkg != nil {
		return fn.Pkg.Pkg.Name()
	}
	return fn.Name()
}

func isInitialiser(fn *ssa.Function) bool { return fn.Synthetic == "package initializer" }

func loopsIn(fn ast.Node) (loops []ast.Node) {
	ast.Inspect(fn, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			loops = append(loops, n)
		case *ast.FuncLit:
			return n == fn
		}
		return true
	})
	return loops
}

// runningOrder returns the blocks so that each follows those that lead to it,
// other than by looping.
func runningOrder(fn *ssa.Function) (order []*ssa.BasicBlock) {
	visited := make([]bool, len(fn.Blocks))
	var visit func(*ssa.BasicBlock)
	visit = func(block *ssa.BasicBlock) {
		if !visited[block.Index] {
			visited[block.Index] = true
			for _, next := range slices.Backward(block.Succs) {
				visit(next)
			}
			order = append(order, block)
		}
	}
	visit(fn.Blocks[0])
	if fn.Recover != nil {
		visit(fn.Recover)
	}
	slices.Reverse(order)
	return order
}

// locate sets the place of what is emitted next. Implicit steps, which have
// none, keep that of the step before.
func (b *body) locate(pos token.Pos) {
	if !pos.IsValid() || b.fn.Thin {
		return
	}
	p := b.Fset.PositionFor(pos, false)
	b.pos = flow.Position{Line: p.Line, Column: p.Column}
	if p.Filename != b.fn.File {
		b.pos.File = p.Filename
	}
	b.excused = b.Allowed(pos) || b.sorted[pos]
	b.loopEnd = 0
	for _, loop := range b.loops {
		if loop.Pos() <= pos && pos < loop.End() {
			b.loopEnd = b.Fset.PositionFor(loop.End(), false).Line
		}
	}
}

// own returns the register that an instruction or a parameter defines.
func (b *body) own(v ssa.Value) flow.Reg {
	r, ok := b.regs[v]
	if !ok {
		if _, isRange := v.(*ssa.Range); isRange || b.tracks(v.Type()) {
			r = b.temp()
		}
		b.regs[v] = r
	}
	return r
}

// bind makes r the register of an instruction, unless that has one already.
func (b *body) bind(v ssa.Value, r flow.Reg) {
	if _, ok := b.regs[v]; ok || !b.tracks(v.Type()) {
		b.copy(b.own(v), r)
	} else if r != 0 {
		b.regs[v] = r
	}
}

// reg returns the register of an operand.
func (b *body) reg(v ssa.Value) flow.Reg {
	if b.rounded[v] {
		return b.derive(b.temp(), b.source(v))
	}
	return b.source(v)
}

// source returns the register of an operand as it was before any rounding.
func (b *body) source(v ssa.Value) flow.Reg {
	switch v := v.(type) {
	case *ssa.Const, *ssa.Builtin:
		return 0
	case *ssa.Function:
		return b.closure(b.funcRef(v))
	case *ssa.Global:
		if pkg := v.Pkg.Pkg; !strings.HasPrefix(v.Name(), "init$") {
			return b.value(flow.Op{Code: flow.Global, Name: pkg.Name() + "." + v.Name(), Type: flow.TypeRef{Key: pkg.Path()}})
		}
		return 0
	}
	return b.own(v)
}

func (b *body) each(values []ssa.Value) []flow.Reg {
	regs := make([]flow.Reg, len(values))
	for i, v := range values {
		regs[i] = b.reg(v)
	}
	return regs
}

// execute lowers an instruction that has no value.
func (b *body) execute(instr ssa.Instruction) {
	switch in := instr.(type) {
	case *ssa.Store:
		// An initialiser may write where it likes, and its tables of constants can be huge.
		to, v := b.reg(in.Addr), b.reg(in.Val)
		if v != 0 || !isInitialiser(in.Parent()) {
			b.write(to, v)
		}
		if field, ok := in.Addr.(*ssa.FieldAddr); ok {
			b.setHook(field)
		}
	case *ssa.MapUpdate:
		b.store(b.reg(in.Map), mapKey, b.reg(in.Key))
		b.store(b.reg(in.Map), flow.Elem, b.reg(in.Value))
	case *ssa.Return:
		b.copy(flow.Result, b.tuple(b.each(in.Results)...))
	case *ssa.Defer:
		b.invoke(&in.Call)
	case *ssa.Go:
		b.commit(flow.Concurrency, "starts a goroutine")
		b.invoke(&in.Call)
	case *ssa.Send:
		b.commit(flow.Concurrency, "sends on a channel")
	}
}

// evaluate lowers an instruction that has a value.
func (b *body) evaluate(v ssa.Value) flow.Reg {
	switch v := v.(type) {
	case *ssa.Alloc, *ssa.MakeSlice, *ssa.MakeMap:
		return b.alloc()
	case *ssa.MakeClosure:
		return b.closure(b.funcRef(v.Fn.(*ssa.Function)), b.each(v.Bindings)...)
	case *ssa.Call:
		return b.invoke(&v.Call)
	case *ssa.BinOp:
		b.arithmetic(v)
		return 0
	case *ssa.UnOp:
		return b.prefix(v)
	case *ssa.Phi:
		for _, edge := range v.Edges {
			b.copy(b.own(v), b.reg(edge))
		}
		return 0
	case *ssa.Select:
		b.commit(flow.Concurrency, "selects on channels")
		return 0
	case *ssa.Range:
		if is[*types.Map](v.X.Type()) && needsOrder(v) {
			b.commit(flow.MapOrder, "ranges over a map")
		}
		return b.reg(v.X)
	}
	return b.project(v)
}

// needsOrder reports whether a loop over a map looks at a key or a value.
func needsOrder(loop *ssa.Range) bool {
	for _, next := range *loop.Referrers() {
		if next, ok := next.(*ssa.Next); ok {
			for _, use := range *next.Referrers() {
				if part, ok := use.(*ssa.Extract); ok && part.Index > 0 && len(*part.Referrers()) > 0 {
					return true
				}
			}
		}
	}
	return false
}

// project lowers an instruction that takes a part of a value, or changes its type.
func (b *body) project(v ssa.Value) flow.Reg {
	switch v := v.(type) {
	case *ssa.FieldAddr:
		return b.address(b.reg(v.X), fieldName(pointee(v.X.Type()), v.Field))
	case *ssa.Field:
		return b.unary(flow.Field, b.reg(v.X), fieldName(v.X.Type(), v.Field))
	case *ssa.IndexAddr:
		return b.address(b.reg(v.X), flow.Elem)
	case *ssa.Index:
		return b.unary(flow.Field, b.reg(v.X), flow.Elem)
	case *ssa.Extract:
		return b.unary(flow.Field, b.reg(v.Tuple), strconv.Itoa(v.Index))
	case *ssa.Lookup:
		return b.maybeOK(b.load(b.reg(v.X), flow.Elem), v.CommaOk)
	case *ssa.Next:
		return b.tuple(0, b.load(b.reg(v.Iter), mapKey), b.load(b.reg(v.Iter), flow.Elem))
	case *ssa.Slice:
		return b.reg(v.X)
	case *ssa.SliceToArrayPointer:
		return b.reg(v.X)
	case *ssa.TypeAssert:
		return b.maybeOK(b.assert(v), v.CommaOk)
	case *ssa.MakeInterface:
		return b.convert(v.X, v.Type())
	case *ssa.ChangeInterface:
		return b.convert(v.X, v.Type())
	case *ssa.ChangeType:
		return b.convert(v.X, v.Type())
	case *ssa.Convert:
		return b.convert(v.X, v.Type())
	case *ssa.MultiConvert:
		return b.convert(v.X, v.Type())
	}
	return 0
}

func fieldName(t types.Type, index int) string { return core(t).(*types.Struct).Field(index).Name() }

func (b *body) maybeOK(r flow.Reg, commaOK bool) flow.Reg {
	if commaOK {
		return b.tuple(r, 0)
	}
	return r
}

func (b *body) assert(v *ssa.TypeAssert) flow.Reg {
	op := flow.Op{Code: flow.Unbox, A: b.convert(v.X, nil)}
	if IsTypeParam(v.AssertedType) || isInterface(v.AssertedType) || !isGeneric(v.AssertedType) {
		op.Type = b.typeRef(v.AssertedType)
	}
	return b.value(op)
}

// convert returns x as another type, or as an interface if that is nil.
func (b *body) convert(x ssa.Value, to types.Type) flow.Reg {
	switch from := x.Type(); {
	case isInterface(from):
		return b.reg(x)
	case to == nil || isInterface(to):
		return b.value(flow.Op{Code: flow.Box, A: b.reg(x), Type: b.typeRef(from)})
	case isFloat(from) || isFloat(to): // a conversion rounds
		return b.derive(b.temp(), b.reg(x))
	case mayBe(from, types.IsString) && is[*types.Slice](to):
		return b.alloc()
	}
	return b.reg(x)
}

func (b *body) prefix(v *ssa.UnOp) flow.Reg {
	switch v.Op {
	case token.ARROW:
		b.commit(flow.Concurrency, "receives from a channel")
	case token.SUB:
		return b.reg(v.X)
	case token.MUL:
		if g, ok := v.X.(*ssa.Global); ok && g.String() == cryptoReader {
			return b.cryptoReader()
		}
		if b.tracks(v.Type()) {
			return b.unary(flow.Load, b.reg(v.X), "")
		}
	}
	return 0
}
