package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"

	"golang.org/x/tools/go/ssa"

	"github.com/entrain/entrain/internal/tool/vet/flow"
)

// A rounding knows which floats have just been through a conversion such as
// float64(x*y). That forbids fusing, but leaves no instruction in SSA.
type rounding struct {
	rounded map[ssa.Value]bool
	raw     map[ssa.Value]types.Object // the variable that still holds it unrounded
}

func newRounding() rounding { return rounding{map[ssa.Value]bool{}, map[ssa.Value]types.Object{}} }

// note takes in an expression that has been evaluated.
func (r rounding) note(ref *ssa.DebugRef, info *types.Info) {
	if ref.IsAddr || !isFloat(ref.X.Type()) {
		return
	}
	switch e := ast.Unparen(ref.Expr).(type) {
	case *ast.CallExpr:
		if info.Types[e.Fun].IsType() {
			if id, ok := ast.Unparen(e.Args[0]).(*ast.Ident); ok && !r.rounded[ref.X] {
				r.raw[ref.X] = info.ObjectOf(id)
			}
			r.rounded[ref.X] = true
		}
	case *ast.Ident:
		if raw := r.raw[ref.X]; raw != nil {
			r.rounded[ref.X] = info.ObjectOf(e) != raw
		}
	}
}

func (b *body) arithmetic(v *ssa.BinOp) {
	dst := b.own(v)
	if dst == 0 {
		return
	}
	b.derive(dst, b.source(v.X), b.source(v.Y))
	switch {
	case mayBe(v.Type(), types.IsComplex) && (v.Op == token.MUL || v.Op == token.QUO):
		b.commit(flow.Unportable, "multiplies or divides complex numbers")
	case !isFloat(v.Type()):
	case v.Op == token.MUL && !exactFactor(v.X) && !exactFactor(v.Y):
		b.emit(flow.Op{Code: flow.Product, Dst: dst, Type: b.typeRef(v.Type())})
	case v.Op == token.ADD || v.Op == token.SUB:
		for _, operand := range []ssa.Value{v.X, v.Y} {
			if r := b.source(operand); r != 0 && !b.rounded[operand] {
				b.emit(flow.Op{Code: flow.Sum, Dst: dst, A: r})
			}
		}
	}
}

// exactFactor reports whether v is a constant power of two. Such a product has
// nothing to round, so fusing it changes nothing.
func exactFactor(v ssa.Value) bool {
	c, ok := v.(*ssa.Const)
	if !ok || c.Value == nil {
		return false
	}
	f, _ := constant.Float64Val(constant.ToFloat(c.Value))
	fraction, _ := math.Frexp(math.Abs(f))
	return fraction == 0.5
}
