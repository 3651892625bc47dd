//go:build !js

package ws

import (
	"bufio"
	"encoding/binary"
	"math"
	"net"
	"sync"
)

// The parts of a frame's header (RFC 6455, section 5.2).
const (
	finalBit     = 0x80
	controlBit   = 0x08
	wholeBinary  = finalBit | 0x02
	maskedBit    = 0x80
	length16     = 126
	length64     = 127
	maskKeyBytes = 4
)

// A shortcut stands between a server's WebSocket and its connection. Nearly every frame
// is a small binary message, and the library's locks and goroutines cost more than the
// match spends on one. So those are read and written here, and the library has the rest:
// the hello, pings, fragments, closing, and all that is malformed.
type shortcut struct {
	net.Conn

	poller *poller // nil if only the library's goroutine can read

	readMu     sync.Mutex
	in         *bufio.Reader
	deliver    func(message []byte) error // nil leaves every frame to the library
	passing    uint64                     // bytes that are left of the library's frame
	fragmented bool                       // the library is in the middle of a message
	failure    error                      // final

	writeMu sync.Mutex // held from a frame's first byte to its last
}

// Read gives the library the frames that are not delivered, one at a time.
func (s *shortcut) Read(p []byte) (int, error) {
	s.readMu.Lock()
	defer s.readMu.Unlock()
	for s.atFrame() {
		if s.poller != nil {
			s.poller.rest()
		}
		if s.atFrame() {
			s.failure = s.nextFrame()
		}
	}
	if s.failure != nil {
		return 0, s.failure
	}
	n, err := s.in.Read(p[:min(uint64(len(p)), s.passing)])
	s.passing -= uint64(n)
	return n, err
}

// atFrame reports whether the next thing to read is the start of a frame.
func (s *shortcut) atFrame() bool { return s.passing == 0 && s.failure == nil }

// nextFrame delivers a frame, or readies it for the library. After an error from its
// source it has consumed nothing.
func (s *shortcut) nextFrame() error {
	frame, err := s.in.Peek(2)
	if err != nil {
		return err
	}
	kind, masked, length, header := frame[0], frame[1]&maskedBit != 0, uint64(frame[1]&^maskedBit), 2
	switch length {
	case length16:
		header += 2
		frame, err = s.in.Peek(header)
		if err != nil {
			return err
		}
		length = uint64(binary.BigEndian.Uint16(frame[2:]))
	case length64: // no message is so long, so the library will close
		s.passing = math.MaxUint64
		return nil
	}
	if masked {
		header += maskKeyBytes
	}
	if size := header + int(length); kind != wholeBinary || !masked || s.fragmented || s.deliver == nil || size > s.in.Size() {
		s.passing = uint64(size)
		if kind&controlBit == 0 {
			s.fragmented = kind&finalBit == 0
		}
		return nil
	}
	frame, err = s.in.Peek(header + int(length))
	if err != nil {
		return err
	}
	key, message := [maskKeyBytes]byte(frame[header-maskKeyBytes:]), frame[header:]
	for i := range message {
		message[i] ^= key[i%maskKeyBytes]
	}
	_, _ = s.in.Discard(len(frame)) // it is all buffered
	return s.deliver(message)
}

// Write takes the library's frames, each in one call.
func (s *shortcut) Write(p []byte) (int, error) {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	return s.Conn.Write(p)
}

// offer writes a frame as far as try can without waiting. Unless that is all of it, it
// returns a function that must be called to write the rest. It leaves a failure for the
// reader to meet, after the other end's last packets.
func (s *shortcut) offer(frame []byte, try func([]byte) int) (finish func()) {
	if !s.writeMu.TryLock() {
		return func() { _, _ = s.Write(frame) }
	}
	if rest := frame[try(frame):]; len(rest) > 0 {
		return func() {
			defer s.writeMu.Unlock()
			_, _ = s.Conn.Write(rest)
		}
	}
	s.writeMu.Unlock()
	return nil
}

// appendFrame appends a server's frame of packets.
func appendFrame(frame []byte, packets [][]byte) []byte {
	length := 0
	for _, p := range packets {
		length += lengthSize + len(p)
	}
	if length < length16 {
		return appendMessage(append(frame, wholeBinary, byte(length)), packets)
	}
	return appendMessage(binary.BigEndian.AppendUint16(append(frame, wholeBinary, length16), uint16(length)), packets)
}
