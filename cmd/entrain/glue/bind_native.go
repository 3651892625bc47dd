//go:build entrain_bind && !wasm

package glue

// #include <stdint.h>
import "C"

import (
	"unsafe"

	"github.com/entrain/entrain/internal/tool/bind/abi"
	"github.com/entrain/entrain/internal/tool/bind/library"
	"github.com/entrain/entrain/transport/auto"
)

func dial(s abi.Server) library.RoomDialer {
	config := auto.DialConfig{Transport: s.Transport, Insecure: s.Insecure}
	if s.RootCAs != "" {
		config.RootCAs = []byte(s.RootCAs)
	}
	return config.Dialer(s.URL)
}

// serve is entrain_call.
func serve(call, handle C.int32_t, in unsafe.Pointer, inSize C.int32_t, out unsafe.Pointer, outSize C.int32_t) C.int32_t {
	request, okIn := borrow(in, inSize)
	reply, okOut := borrow(out, outSize)
	if !okIn || !okOut {
		return C.int32_t(library.Refuse(reply, "a buffer is null, or its size is negative"))
	}
	stir()
	return C.int32_t(exported.Call(abi.Call(call), int32(handle), request, reply))
}

func borrow(p unsafe.Pointer, size C.int32_t) ([]byte, bool) {
	if size <= 0 || p == nil {
		return nil, size == 0
	}
	return unsafe.Slice((*byte)(p), size), true
}
