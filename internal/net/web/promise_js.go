package web

import (
	"context"
	"errors"
	"syscall/js"
)

// Await waits for a promise. It must not be called from a JavaScript callback.
func Await(ctx context.Context, promise js.Value) (js.Value, error) {
	settled := make(chan js.Value, 1)
	var then js.Func
	then = js.FuncOf(func(_ js.Value, args []js.Value) any {
		then.Release()
		settled <- args[0].Index(0)
		return nil
	})
	js.Global().Get("Promise").Call("allSettled", []any{promise}).Call("then", then)
	select {
	case result := <-settled:
		if result.Get("status").String() == "rejected" {
			return js.Undefined(), errors.New(js.Global().Call("String", result.Get("reason")).String())
		}
		return result.Get("value"), nil
	case <-ctx.Done():
		return js.Undefined(), ctx.Err()
	}
}

// Try runs f and returns the JavaScript exception that it throws, if any.
func Try(f func()) (err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case js.Error:
			err = thrown
		default:
			panic(thrown)
		}
	}()
	f()
	return nil
}

// On calls f, which must not block, for each event of a kind until off is called.
func On(target js.Value, kind string, f func(event js.Value)) (off func()) {
	listener := js.FuncOf(func(_ js.Value, args []js.Value) any {
		f(args[0])
		return nil
	})
	target.Call("addEventListener", kind, listener)
	return func() {
		target.Call("removeEventListener", kind, listener)
		listener.Release()
	}
}

var uint8Array = js.Global().Get("Uint8Array")

// ToJS copies b into a new Uint8Array.
func ToJS(b []byte) js.Value {
	array := uint8Array.New(len(b))
	js.CopyBytesToJS(array, b)
	return array
}

// FromJS copies as much of an ArrayBuffer as fits into b, and returns that part of b.
func FromJS(b []byte, buffer js.Value) []byte {
	return b[:js.CopyBytesToGo(b, uint8Array.New(buffer))]
}
