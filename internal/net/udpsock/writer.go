package udpsock

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	// flushAt is the batch beyond which waiting saves nothing, and costs cache.
	flushAt = 64
	// retryAfter is how long a full system buffer is given to drain.
	retryAfter = time.Millisecond
)

// A Writer gathers the datagrams of many goroutines into batches for a socket,
// in order. When the system's buffer is full it keeps a bounded backlog and
// retries by itself, so that a burst does not always cost the same peers.
type Writer struct {
	sock    Socket
	pending atomic.Bool // filling is not empty
	stalled atomic.Bool // unsent is not empty

	mu      sync.Mutex
	filling batch

	flushMu sync.Mutex // taken before mu
	sending batch
	unsent  []Datagram // the tail of sending
	retry   *time.Timer
}

// NewWriter returns a writer, which must be the only caller of sock's Write.
func NewWriter(sock Socket) *Writer { return &Writer{sock: sock} }

// Add queues the datagram that fill appends to its argument. Fill must not call
// the writer. The datagram may leave before Flush.
func (w *Writer) Add(path Path, fill func(buf []byte) []byte) {
	w.mu.Lock()
	w.filling.add(path, time.Time{}, fill)
	n := len(w.filling.datagrams)
	if n == 1 {
		w.pending.Store(true)
	}
	w.mu.Unlock()
	if n >= flushAt {
		w.Flush()
	}
}

// AddBytes queues a copy of datagram.
func (w *Writer) AddBytes(path Path, datagram []byte) {
	w.Add(path, func(buf []byte) []byte { return append(buf, datagram...) })
}

// Flush starts what is queued on its way. With nothing queued it costs nothing.
func (w *Writer) Flush() {
	if w.pending.Load() && !w.stalled.Load() {
		w.Sync()
	}
}

// Sync is Flush, but returns only when everything queued has been offered to the
// system, by this goroutine or another. Call it before closing the socket. If the system's
// buffer is full, it leaves the rest to a retry, which closing the socket loses.
func (w *Writer) Sync() {
	w.flushMu.Lock()
	defer w.flushMu.Unlock()
	if !w.writeUnsent() {
		return
	}
	w.sending.reset()
	w.mu.Lock()
	w.filling, w.sending = w.sending, w.filling
	w.pending.Store(false)
	w.mu.Unlock()
	w.unsent = w.sending.datagrams
	w.writeUnsent()
}

// writeUnsent reports whether it wrote all, and arranges a retry if not.
func (w *Writer) writeUnsent() bool {
	if len(w.unsent) == 0 {
		return true
	}
	w.unsent = w.unsent[w.sock.Write(w.unsent):]
	done := len(w.unsent) == 0
	w.stalled.Store(!done)
	switch {
	case done:
	case w.retry == nil:
		w.retry = time.AfterFunc(retryAfter, w.Sync)
	default:
		w.retry.Reset(retryAfter)
	}
	return done
}
