package driver

import "syscall/js"

// entropy fills up to 64 KiB from the source that crypto/rand uses here. Merely
// importing that package adds 59 KB, gzipped, to every client.
func entropy(b []byte) {
	array := js.Global().Get("Uint8Array").New(len(b))
	js.Global().Get("crypto").Call("getRandomValues", array)
	js.CopyBytesToGo(b, array)
}
