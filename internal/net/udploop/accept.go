package udploop

import (
	"context"

	"github.com/entrain/entrain/transport"
)

const maxUnaccepted = 1024

// An AcceptQueue holds the connections that wait for Accept. One goroutine at a time
// may call HasRoom and Push; the other methods are safe from any.
type AcceptQueue struct {
	conns  chan transport.Conn
	closed chan struct{}
}

// NewAcceptQueue returns an empty queue.
func NewAcceptQueue() *AcceptQueue {
	return &AcceptQueue{make(chan transport.Conn, maxUnaccepted), make(chan struct{})}
}

// HasRoom reports whether the queue is neither full nor closed.
func (q *AcceptQueue) HasRoom() bool { return len(q.conns) < maxUnaccepted && !q.Closed() }

// Push adds a connection, after HasRoom has reported true.
func (q *AcceptQueue) Push(c transport.Conn) { q.conns <- c }

// Accept implements [transport.Listener].
func (q *AcceptQueue) Accept(ctx context.Context) (transport.Conn, error) {
	for {
		select {
		case c := <-q.conns:
			if !q.Closed() {
				return c, nil
			}
		case <-q.closed:
			return nil, transport.ErrClosed
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Close makes Accept fail, and leaves the waiting connections to the caller. Call it once.
func (q *AcceptQueue) Close() { close(q.closed) }

// Closed reports whether Close has been called.
func (q *AcceptQueue) Closed() bool {
	select {
	case <-q.closed:
		return true
	default:
		return false
	}
}
