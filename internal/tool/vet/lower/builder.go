package lower

import (
	"strconv"

	"github.com/entrain/entrain/internal/tool/vet/flow"
)

// mapKey is the field that stands for every key of a map.
const mapKey = "(key)"

// A builder appends operations to a function.
type builder struct {
	*lowering
	fn        *flow.Func
	addresses map[member]flow.Reg

	// The place of the operations being emitted.
	pos     flow.Position
	loopEnd int
	excused bool
}

// A member is a field of what a register points to.
type member struct {
	of    flow.Reg
	field string
}

func (b *builder) temp() flow.Reg {
	b.fn.Regs++
	return b.fn.Regs
}

func (b *builder) temps(n int) []flow.Reg {
	regs := make([]flow.Reg, n)
	for i := range regs {
		regs[i] = b.temp()
	}
	return regs
}

func (b *builder) emit(op flow.Op) {
	switch op.Code {
	case flow.Store, flow.Load, flow.Field, flow.Alloc, flow.Global, flow.Call, flow.Invoke, flow.Product, flow.Sum, flow.Commit:
		op.Pos, op.LoopEnd = b.pos, b.loopEnd
		if b.excused && op.Mode == flow.Inherit {
			op.Mode = flow.Excused
		}
	}
	b.fn.Ops = append(b.fn.Ops, op)
}

// value emits an operation with a new register as its result.
func (b *builder) value(op flow.Op) flow.Reg {
	op.Dst = b.temp()
	b.emit(op)
	return op.Dst
}

// unary emits an operation on a, unless a is of no interest.
func (b *builder) unary(code flow.Code, a flow.Reg, name string) flow.Reg {
	if a == 0 {
		return 0
	}
	return b.value(flow.Op{Code: code, A: a, Name: name})
}

func (b *builder) copy(dst, src flow.Reg) {
	if dst != 0 && src != 0 {
		b.emit(flow.Op{Code: flow.Copy, Dst: dst, A: src})
	}
}

func (b *builder) alloc() flow.Reg { return b.value(flow.Op{Code: flow.Alloc}) }

// address returns a pointer to the field of what p points to. The order of operations
// does not matter to pointers, so one register serves the whole function.
func (b *builder) address(p flow.Reg, field string) flow.Reg {
	m := member{p, field}
	if b.addresses[m] == 0 {
		b.addresses[m] = b.unary(flow.Addr, p, field)
	}
	return b.addresses[m]
}

// load returns the field of what p points to.
func (b *builder) load(p flow.Reg, field string) flow.Reg {
	return b.unary(flow.Load, b.address(p, field), "")
}

// store writes to the field of what p points to.
func (b *builder) store(p flow.Reg, field string, v flow.Reg) {
	b.write(b.address(p, field), v)
}

func (b *builder) write(p, v flow.Reg) {
	if p != 0 {
		b.emit(flow.Op{Code: flow.Store, A: p, B: v})
	}
}

// tuple returns several values as one, and a single value as it is.
func (b *builder) tuple(parts ...flow.Reg) flow.Reg {
	if len(parts) == 1 {
		return parts[0]
	}
	t := b.temp()
	for i, part := range parts {
		if part != 0 {
			b.emit(flow.Op{Code: flow.SetField, Dst: t, A: part, Name: strconv.Itoa(i)})
		}
	}
	return t
}

func (b *builder) closure(ref flow.FuncRef, free ...flow.Reg) flow.Reg {
	return b.value(flow.Op{Code: flow.Closure, Func: ref, Args: free})
}

func (b *builder) call(fn flow.Reg, args ...flow.Reg) flow.Reg {
	return b.value(flow.Op{Code: flow.Call, A: fn, Args: args})
}

// derive makes dst depend on each of the sources.
func (b *builder) derive(dst flow.Reg, sources ...flow.Reg) flow.Reg {
	for _, src := range sources {
		if src != 0 {
			b.emit(flow.Op{Code: flow.Derive, Dst: dst, A: src})
		}
	}
	return dst
}

func (b *builder) commit(kind flow.Kind, what string) {
	b.emit(flow.Op{Code: flow.Commit, Kind: kind, Name: what})
}
