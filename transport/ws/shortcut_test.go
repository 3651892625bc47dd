//go:build !js

package ws

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"testing"
	"testing/iotest"
)

func clientFrame(kind byte, message []byte) []byte {
	frame, key := []byte{kind, maskedBit | byte(len(message))}, []byte{1, 2, 3, 4}
	if len(message) >= length16 {
		frame = binary.BigEndian.AppendUint16([]byte{kind, maskedBit | length16}, uint16(len(message)))
	}
	frame = append(frame, key...)
	for i, b := range message {
		frame = append(frame, b^key[i%len(key)])
	}
	return frame
}

// sift returns the messages that a shortcut delivers of a stream, and what it passes on.
func sift(stream io.Reader) (delivered [][]byte, passed []byte) {
	s := &shortcut{in: bufio.NewReaderSize(stream, 512), deliver: func(message []byte) error {
		delivered = append(delivered, bytes.Clone(message))
		return nil
	}}
	passed, _ = io.ReadAll(s)
	return delivered, passed
}

func TestTheShortcutTakesWholeSmallMessagesAndPassesOnTheRest(t *testing.T) {
	d := rand.New(rand.NewPCG(1, 2))
	var stream, wantPassed []byte
	var want [][]byte
	pass := func(frame []byte) { stream, wantPassed = append(stream, frame...), append(wantPassed, frame...) }
	for range 300 {
		message := bytes.Repeat([]byte{byte(d.Uint32())}, d.IntN(300))
		switch d.IntN(6) {
		case 0: // a ping
			pass(clientFrame(finalBit|0x09, message[:len(message)/3]))
		case 1: // fragments, around a pong and a message that has no business there
			pass(slices.Concat(clientFrame(0x02, message), clientFrame(finalBit|0x0A, nil), clientFrame(wholeBinary, message)))
			pass(clientFrame(finalBit, message))
		case 2: // longer than the buffer
			pass(clientFrame(wholeBinary, make([]byte, 600)))
		case 3: // not masked
			pass([]byte{wholeBinary, 1, 7})
		default:
			stream, want = append(stream, clientFrame(wholeBinary, message)...), append(want, message)
		}
	}
	for _, r := range []io.Reader{bytes.NewReader(stream), iotest.OneByteReader(bytes.NewReader(stream))} {
		if got, passed := sift(r); !slices.EqualFunc(got, want, bytes.Equal) || !bytes.Equal(passed, wantPassed) {
			t.Errorf("it delivered %d messages and passed on %d bytes, want %d and %d", len(got), len(passed), len(want), len(wantPassed))
		}
	}
}

func TestAFrameThatIsCutShortIsFinishedBeforeAnother(t *testing.T) {
	near, far := net.Pipe()
	s, frame := &shortcut{Conn: near}, appendFrame(nil, [][]byte{{1, 2, 3}})
	finish := s.offer(frame, func([]byte) int { return 3 })
	second := s.offer([]byte("next"), func([]byte) int { panic("it cut in") })
	go finish()
	go func() {
		second()
		_ = near.Close()
	}()
	if got, _ := io.ReadAll(far); string(got) != string(frame[3:])+"next" {
		t.Errorf("the rest was %q", got)
	}
}

func FuzzShortcut(f *testing.F) {
	f.Add(slices.Concat(clientFrame(wholeBinary, make([]byte, 200)), clientFrame(0x02, []byte("a")), clientFrame(finalBit, nil)))
	f.Add([]byte{wholeBinary, maskedBit | length64, 0xFF, 0xFF})
	f.Fuzz(func(t *testing.T, stream []byte) {
		delivered, passed := sift(bytes.NewReader(stream))
		slowly, passedSlowly := sift(iotest.OneByteReader(bytes.NewReader(stream)))
		if !slices.EqualFunc(delivered, slowly, bytes.Equal) || !bytes.Equal(passed, passedSlowly) {
			t.Error("what it makes of a stream depends on how that is cut")
		}
	})
}
