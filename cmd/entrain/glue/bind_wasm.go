//go:build entrain_bind && wasm

package glue

import (
	"unsafe"

	"github.com/entrain/entrain/internal/tool/bind/abi"
	"github.com/entrain/entrain/internal/tool/bind/library"
)

// dial is nil, since the caller carries the packets.
var dial func(abi.Server) library.RoomDialer

// buffer is the memory that the caller may use.
var buffer []byte

func bufferAddress() uint32 { return uint32(uintptr(unsafe.Pointer(unsafe.SliceData(buffer)))) }

//go:wasmexport entrain_buffer
func entrainBuffer(size int32) uint32 {
	if int(size) > len(buffer) {
		buffer = make([]byte, (int(size)+63)&^63) // which Go aligns to at least 8
	}
	return bufferAddress()
}

//go:wasmexport entrain_call
func entrainCall(call, handle int32, in uint32, inSize int32, out uint32, outSize int32) int32 {
	request, okIn := borrow(in, inSize)
	reply, okOut := borrow(out, outSize)
	if !okIn || !okOut {
		return library.Refuse(reply, "a buffer lies outside the memory that entrain_buffer gave")
	}
	return exported.Call(abi.Call(call), handle, request, reply)
}

func borrow(address uint32, size int32) ([]byte, bool) {
	start := int(address) - int(bufferAddress())
	if size <= 0 || start < 0 || start+int(size) > len(buffer) {
		return nil, size == 0
	}
	return buffer[start:][:size], true
}
