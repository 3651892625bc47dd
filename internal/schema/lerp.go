package schema

import (
	"reflect"
	"unsafe"
)

// A lerp is a field whose type blends itself.
type lerp struct {
	offset, size uintptr
	predict      bool
	call         lerpFunc
	numbers      []*Scalar // its floats and fixed numbers
}

// A lerpFunc sets *dst to from.Lerp(*to, f). The three may be the same.
type lerpFunc func(dst, from, to unsafe.Pointer, f float64)

// addLerp records the site's Lerp method, and reports whether it has one.
func (b *builder) addLerp(at site) bool {
	t := at.typ
	m, ok := reflect.PointerTo(t).MethodByName("Lerp")
	if !ok || b.role == InputRole || b.role == MessageRole || b.role == ProfileRole || at.tag.Has(Snap) {
		return false
	}
	f := m.Type
	if f.NumIn() != 3 || f.In(1) != t || f.In(2) != reflect.TypeFor[float64]() || f.NumOut() != 1 || f.Out(0) != t {
		if !embedsLerp(t) {
			b.fail(at.path, "%s has a Lerp method of another shape: write Lerp(to %[1]s, f float64) %[1]s, or rename it", t)
		}
		return false
	}
	if !pointerFree(t) {
		b.fail(at.path, "%s has a Lerp method but holds more than numbers: put the method on the part that blends", t)
		return false
	}
	b.layout.lerps = append(b.layout.lerps, lerp{offset: at.offset, size: t.Size(), predict: at.tag.Has(Predict), call: bindLerp(t, m.Func)})
	return true
}

// embedsLerp reports whether t may owe its Lerp method to an embedded field.
func embedsLerp(t reflect.Type) bool {
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if f := t.Field(i); f.Anonymous {
			if _, ok := reflect.PointerTo(f.Type).MethodByName("Lerp"); ok {
				return true
			}
		}
	}
	return false
}

func pointerFree(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return pointerFree(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if !pointerFree(t.Field(i).Type) {
				return false
			}
		}
		return true
	}
	_, ok := kindOf(t)
	return ok
}

// bindLerp returns a way to call method, a func(*T, T, float64) T. A call by
// reflection allocates, so the shapes of vectors and quaternions are called
// directly, as the unnamed type that they could be converted to.
func bindLerp(t reflect.Type, method reflect.Value) lerpFunc {
	var direct lerpFunc
	switch kind, n := shapeOf(t); kind {
	case reflect.Float32:
		direct = bindShape[float32](t, n, method)
	case reflect.Float64:
		direct = bindShape[float64](t, n, method)
	case reflect.Int64:
		direct = bindShape[int64](t, n, method)
	}
	if direct != nil {
		return direct
	}
	return func(dst, from, to unsafe.Pointer, f float64) {
		self := reflect.New(t) // a copy, in case the method writes to its receiver
		self.Elem().Set(reflect.NewAt(t, from).Elem())
		out := method.Call([]reflect.Value{self, reflect.NewAt(t, to).Elem(), reflect.ValueOf(f)})
		reflect.NewAt(t, dst).Elem().Set(out[0])
	}
}

// shapeOf describes a type that is made directly of n values of one kind.
func shapeOf(t reflect.Type) (kind reflect.Kind, n int) {
	switch {
	case t.Kind() == reflect.Array:
		return t.Elem().Kind(), t.Len()
	case t.Kind() != reflect.Struct || t.NumField() == 0:
		return t.Kind(), 1
	}
	for i := range t.NumField() {
		if t.Field(i).Type.Kind() != t.Field(0).Type.Kind() {
			return reflect.Invalid, 0
		}
	}
	return t.Field(0).Type.Kind(), t.NumField()
}

func bindShape[E any](t reflect.Type, n int, method reflect.Value) lerpFunc {
	binders := [...]func(reflect.Value) lerpFunc{
		bindAs[E], bindAs[struct{ a, b E }], bindAs[struct{ a, b, c E }], bindAs[struct{ a, b, c, d E }],
	}
	if t.Kind() == reflect.Array {
		binders = [...]func(reflect.Value) lerpFunc{bindAs[[1]E], bindAs[[2]E], bindAs[[3]E], bindAs[[4]E]}
	}
	if n < 1 || n > len(binders) {
		return nil
	}
	return binders[n-1](method)
}

func bindAs[S any](method reflect.Value) lerpFunc {
	var call func(*S, S, float64) S
	reflect.NewAt(method.Type(), unsafe.Pointer(&call)).Elem().Set(method)
	return func(dst, from, to unsafe.Pointer, f float64) {
		target := *(*S)(to)
		*(*S)(dst) = *(*S)(from) // the method gets dst, in case it writes to its receiver
		*(*S)(dst) = call((*S)(dst), target, f)
	}
}
